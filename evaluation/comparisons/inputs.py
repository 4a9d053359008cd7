"""A small record of what an evaluation was made from, to tell later whether it is out of date.

Labels are summed up from the rows that count, so whatever changes them is noticed without being told.
That is too slow for a page past `MOST_SUMMED` labels. The record then holds what decides which of them count,
read from indexes, so a change that comes to nothing may still leave an evaluation out of date.
"""

from typing import Any

from django.db.models import F, Q, QuerySet, Sum

from calibration.pool_labelling.models import JudgeLabel
from core.wording import listed
from labelling.annotating.models import Label
from labelling.corpus.models import OutdatedText
from labelling.gold.models import Gold
from labelling.projects.models import Project
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling

Inputs = dict[str, Any]
MOST_SUMMED = 20_000
PRIME = 2**31 - 1
RATERS = {"all": ("people", "judge"), "people": ("people",), "judge": ("judge",)}


def inputs_of(project: Project) -> Inputs:
    rubric = project.rubric
    return {
        "rubric": [rubric.relevant_from, *rubric.gains],
        "runs": {name: made.isoformat() for name, made in project.runs.values_list("name", "created_at")},
        "people": _peoples_labels(project),
        "judge": _judges_labels(project),
    }


def _peoples_labels(project: Project) -> list[Any]:
    rubrics = rubrics_in_force(project)
    rulings = _checksum(Ruling.objects.counting().filter(rubric__in=rubrics), "member")
    # A lead's gold grade settles its pair as a ruling does.
    rulings += _checksum(Gold.objects.counting().filter(rubric__in=rubrics, agreed_by=None), "revision")
    labels = Label.objects.current().filter(rubric__in=rubrics)
    if not labels[MOST_SUMMED:].exists():
        return [rulings, _checksum(labels.counting(), "member")]
    # A label's grade is never overwritten, so its id stands for it.
    ids = int(labels.aggregate(sum=Sum("pk"))["sum"])
    left_out = sorted(project.members.filter(is_counted=False).values_list("pk", flat=True))
    return [rulings, ids, left_out, _checksum(labels.on_other_text(), "member")]


def _judges_labels(project: Project) -> list[Any]:
    sound = project.freezes.not_discredited().filter(fingerprint__rubric__in=rubrics_in_force(project))
    labels = JudgeLabel.objects.filter(freeze__in=list(sound.values_list("pk", flat=True)))
    if not labels[MOST_SUMMED:].exists():
        return [_checksum(labels.counting(), "freeze")]
    released = labels.count() - labels.filter(released=False).count()
    # A judge's label is overwritten only after its text has changed, which leaves a record.
    texts = OutdatedText.objects.filter(Q(document__project=project) | Q(query__project=project))
    edits = int(texts.aggregate(sum=Sum(F("pk") + F("until")))["sum"] or 0)
    return [released, edits, _checksum(labels.on_other_text(), "freeze")]


def _checksum(rows: QuerySet[Any], rater: str) -> int:
    """Adds up a scattered number for each pair, rater and grade. The database sends back only the sum."""
    mixed = (F("pair") * 48_271 + F(rater) * 16_807 + F("grade")) % PRIME
    return int(rows.aggregate(sum=Sum(mixed * mixed % PRIME))["sum"] or 0)


def changes_since(then: Inputs | None, now: Inputs, systems: list[str], source: str) -> list[str]:
    """What differs today, of all that an evaluation of these systems rests on."""
    if then is None:
        return ["it was saved by an earlier version, which kept no record of its inputs"]
    removed = [name for name in systems if name not in now["runs"]]
    replaced = [
        name for name in systems if name not in removed and now["runs"][name] != then["runs"].get(name)
    ]
    changes = []
    if any(then[rater] != now[rater] for rater in RATERS[source]):
        changes.append("the labels have changed")
    if then["rubric"] != now["rubric"]:
        changes.append("the rubric's threshold or gains have changed")
    for names, fate in ((replaced, "loaded again"), (removed, "removed")):
        if names:
            changes.append(f"{listed(names)} {'have' if names[1:] else 'has'} been {fate}")
    return changes
