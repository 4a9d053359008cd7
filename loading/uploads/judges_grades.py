"""Recognises a judge's grades by their content, however the file's rows were shuffled or trimmed.

Two people give the same grade to about half of the pairs that aren't plainly irrelevant. A rater who gives
a judge's grade to nearly all of them has most likely copied it. Matches on the judge's commonest grade are
no evidence, since anyone agrees with it on most of a pool.
"""

from math import sqrt
from statistics import mode

import polars as pl
from django.db.models import Case, Exists, OuterRef, When

from calibration.gate.models import Freeze
from calibration.pool_labelling.models import JudgeLabel
from core.frames import frame_of, long_list
from core.wording import quoted
from labelling.annotating.models import Label
from labelling.corpus.models import Document
from labelling.projects.models import Project
from labelling.rulings.models import Ruling

# The share of matches must be above this with confidence, which takes 23 pairs even if all of them match.
CLOSER_THAN_A_PERSON = 0.85
STANDARD_ERRORS = 2
MOST_ROWS_COMPARED = 20_000
LABELS_FOR_COMMONEST = 5000


def likeness_to_a_judge(project: Project, labels: pl.DataFrame) -> str:
    """Says which rater of `rater, query, document, grade` repeats any project's judge, if one does."""
    freezes = Freeze.objects.filter(Exists(JudgeLabel.objects.filter(freeze=OuterRef("pk"))))
    if not freezes.exists():
        return ""
    rows = labels.select("rater", "query", "document", "grade").drop_nulls()
    rows = rows.sample(min(rows.height, MOST_ROWS_COMPARED), seed=0)
    both = rows.join(_judged(rows, set(freezes.values_list("project", flat=True))), ["query", "document"])
    for (freeze_id,), of_freeze in both.sort("freeze", "rater").group_by("freeze", maintain_order=True):
        commonest = _commonest_grade(freeze_id)
        rare = of_freeze.filter((pl.col("grade") != commonest) | (pl.col("judged") != commonest))
        # An export has people's grades where they gave any, so it may repeat the judge only on the rest.
        for compared in (rare, rare.filter(pl.col("by_people") == 0)):
            matches = compared.group_by("rater", maintain_order=True).agg(
                same=(pl.col("grade") == pl.col("judged")).sum(), pairs=pl.len()
            )
            for rater, same, pairs in matches.iter_rows():
                if lowest_share(same, pairs) > CLOSER_THAN_A_PERSON:
                    return _sentence(project, freezes.get(pk=freeze_id), rater, same, pairs)
    return ""


def lowest_share(matches: int, pairs: int) -> float:
    """Returns the lower end of Wilson's interval for a share."""
    z = STANDARD_ERRORS
    spread = z * sqrt(matches * (pairs - matches) / pairs + z**2 / 4)
    return (matches + z**2 / 2 - spread) / (pairs + z**2)


def _judged(rows: pl.DataFrame, project_ids: set[int]) -> pl.DataFrame:
    documents = Document.objects.filter(project__in=project_ids, key__in=long_list(rows["document"].unique()))
    answered = [Exists(model.objects.filter(pair=OuterRef("pair"))) for model in (Label, Ruling)]
    labels = JudgeLabel.objects.filter(pair__document__in=documents).annotate(
        answered=Case(When(answered[0] | answered[1], then=1), default=0)
    )
    return frame_of(
        labels,
        query=("pair__query__key", pl.String),
        document=("pair__document__key", pl.String),
        freeze=("freeze", pl.Int64),
        judged=("grade", pl.Int64),
        by_people=("answered", pl.Int8),
    )


def _commonest_grade(freeze_id: int) -> int:
    grades = JudgeLabel.objects.filter(freeze=freeze_id).order_by("pair").values_list("grade", flat=True)
    return mode(grades[:LABELS_FOR_COMMONEST])


def _sentence(project: Project, freeze: Freeze, rater: str, same: int, pairs: int) -> str:
    closer = "far more closely than a person would"
    if freeze.project_id != project.pk:
        return f"The grades of {quoted(rater)} repeat those of another project's judge {closer}."
    return (
        f"The grades of {quoted(rater)} repeat those of the judge {freeze.fingerprint.judge} {closer}: "
        f"on {same:,} of {pairs:,} pairs, leaving out its commonest grade."
    )
