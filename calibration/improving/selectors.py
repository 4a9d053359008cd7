"""Reads who may join a judge's panel, and what came of improving it."""

from collections.abc import Sequence
from typing import Any

from calibration.judges.models import Judge
from calibration.judges.selectors import versions_of
from core.errors import BadInput
from jobs.models import Job, State

MOST_OTHERS = 4
# One labelled pair in this many is used for examples and rewriting, and no candidate is measured on those.
TEACHING_SHARE = 3
LEAST_TO_REWRITE = 60


def panel_choices(judge: Judge, others: Sequence[Judge]) -> list[Judge]:
    """The judges that its next panel may have: today's members, and those named, in their newest versions."""
    for other in others:
        if other.name == judge.name or other.archived:
            cause = "is archived" if other.archived else "is the judge that is being improved"
            raise BadInput(f"{other.name} can't join the panel, because it {cause}.")
    choices = {other.name: other for other in (*judge.panel[1:], *others)}
    if len(choices) > MOST_OTHERS:
        raise BadInput(f"A panel has at most {MOST_OTHERS} other judges, counting those that it has already.")
    return list(choices.values())


def latest_improvement(judge: Judge) -> dict[str, Any] | None:
    """The result of the last improvement of any of its versions."""
    ids = list(versions_of(judge.project, judge.name).values_list("pk", flat=True))
    jobs = Job.objects.filter(scope=judge.project.slug, task="improve", state=State.DONE)
    return jobs.filter(arguments__judge__in=ids).order_by("pk").values_list("result", flat=True).last()
