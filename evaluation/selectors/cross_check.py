"""How the qrels compare with what searchers did."""

from typing import Any

import polars as pl
from django.db.models import IntegerField
from django.db.models.functions import Cast

from core.errors import Refused
from evaluation.models.interactions import InteractionLog
from evaluation.selectors.qrels import project_qrels
from labelling.models.project import Project
from labelling.selectors.frames import frame_of
from labelling.selectors.withheld import withheld_pairs
from labelling.stats.agreement import every_two

LISTED = 20


def cross_check(project: Project) -> dict[str, Any]:
    log, rubric = InteractionLog.objects.filter(project=project).first(), project.rubric
    if log is None:
        raise Refused("No log of interactions has been loaded yet.")
    labels = frame_of(
        log.labels.annotate(chosen_number=Cast("chosen", IntegerField())),
        query=("query__key", pl.String),
        text=("query__text", pl.String),
        document=("document", pl.String),
        chosen=("chosen_number", pl.Int8),
        interactions=("interactions", pl.Int64),
    ).cast({"chosen": pl.Boolean})
    pairs = labels.join(project_qrels(project), on=["query", "document"]).with_columns(
        relevant=pl.col("grade") >= rubric.relevant_from
    )
    ratings = {
        name: dict(zip(pairs["pair"], map(int, pairs[name]), strict=True)) for name in ("chosen", "relevant")
    }
    # A log of clicks alone has no pair that was passed over, and kappa would be 0 whatever the grades.
    both_kinds = pairs["chosen"].n_unique() == 2
    withheld = list(withheld_pairs(project).values_list("pk", flat=True))
    differing = pairs.filter(pl.col("chosen") != pl.col("relevant"), ~pl.col("pair").is_in(withheld))
    # Searchers pass over relevant results all the time, so a chosen pair that was marked down says more.
    listed = differing.sort("chosen", "interactions", "pair", descending=[True, True, False]).head(LISTED)
    return {
        "summary": log.summary,
        "sentence": _sentence(pairs.filter("chosen")),
        "pairs": pairs.height,
        "ungraded": labels.height - pairs.height,
        "kappa": every_two(ratings, grades=2, relevant_from=1)[0].kappa if both_kinds else None,
        "chosen_relevant": pairs.filter(chosen=True, relevant=True).height,
        "chosen_irrelevant": pairs.filter(chosen=True, relevant=False).height,
        "passed_over_relevant": pairs.filter(chosen=False, relevant=True).height,
        "passed_over_irrelevant": pairs.filter(chosen=False, relevant=False).height,
        "disagreements": listed.select(
            "pair", "query", "text", "document", "chosen", "interactions", "grade"
        ).to_dicts(),
    }


def _sentence(chosen: pl.DataFrame) -> str:
    if chosen.is_empty():
        return "No pair that searchers chose has a grade yet."
    relevant = int(chosen["relevant"].sum())
    share = relevant / chosen.height
    return (
        f"{relevant:,} of the {chosen.height:,} graded pairs that searchers chose are relevant ({share:.0%})."
    )
