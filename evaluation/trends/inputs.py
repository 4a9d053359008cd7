"""Tells whether a trend's saved scores are behind, and which queries have to be scored again."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, F, Max, Sum

from calibration.pool_labelling.models import JudgeLabel
from evaluation.comparisons.inputs import inputs_of
from labelling.annotating.models import Label
from labelling.changes.models import Change
from labelling.corpus.models import Run
from labelling.gold.models import Gold
from labelling.projects.models import Project
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling

# Sums are taken modulo this, so that they fit any database's JSON.
PRIME = 2**31 - 1


def trend_inputs(project: Project, runs: Sequence[Run]) -> dict[str, Any]:
    """Returns a record of what the scores rest on. If only `answers` differs, few queries have changed."""
    inputs, rubrics = inputs_of(project), sorted(rubrics_in_force(project))
    gold = Gold.objects.filter(rubric__in=rubrics).aggregate(sum=Sum(F("pk") * (F("grade") + 1)))["sum"]
    changes = project.changes.aggregate(last=Max("number"), undone=Count("undone_at"))
    return {
        "answers": inputs["people"],
        "rest": {
            "runs": [run.pk for run in runs],
            "rubric": [inputs["rubric"], rubrics],
            "judge": inputs["judge"],
            "gold": int(gold or 0),
            "texts": [project.revision, project.bears_on_relevance, changes],
            "left_out": sorted(project.members.filter(is_counted=False).values_list("pk", flat=True)),
        },
    }


def query_checksums(project: Project) -> dict[str, int]:
    """Returns a number for each query, by its primary key, that changes with its labels and rulings.

    A grade is never overwritten, so its row's id stands for it.
    """
    sums: Counter[str] = Counter()
    for weight, model in ((1, Label), (48_271, Ruling)):
        rows = model.objects.current().filter(rubric__in=rubrics_in_force(project))
        for query, total in rows.order_by().values_list("pair__query").annotate(Sum("pk")):
            sums[str(query)] += weight * int(total)
    return {query: total % PRIME for query, total in sums.items()}


def last_written() -> list[int | None]:
    """Returns the newest row of each kind that can move a trend, in any project. It takes next to no time."""
    return [model.objects.aggregate(last=Max("pk"))["last"] for model in (Label, Ruling, JudgeLabel, Change)]
