import random
from collections.abc import Callable, Sequence

import polars as pl
from django.db import transaction

from calibration.gate.freezes import record_check, suspend_freeze
from calibration.gate.models import Freeze
from calibration.gate.status import valid_freeze, why_not_frozen
from calibration.judges.selectors import get_judge
from calibration.pool_labelling.models import JudgeLabel
from core.errors import BadInput, Refused
from core.frames import frame_of
from evaluation.comparisons.actions import queue_pairs
from evaluation.comparisons.selectors import named_runs, project_results, without_failed
from evaluation.qrels.selectors import project_qrels
from evaluation.ranking_checks.models import RankingCheck
from evaluation.ranking_checks.statistics import check_order, conclude
from evaluation.scoring.collection import KEY, Collection, mix
from evaluation.scoring.metrics import RANKING_CHECK_METRIC
from evaluation.scoring.options import Options
from labelling.projects.models import Project
from labelling.queue.models import Reason
from labelling.rubrics.selectors import text_of


def check_ranking(
    *,
    project: Project,
    judge: str,
    known: Sequence[Sequence[str]] = (),
    systems: Sequence[str] = (),
    metric: str = RANKING_CHECK_METRIC,
    label_queries: int = 0,
    on_step: Callable[[str], object] = lambda step: None,
) -> RankingCheck:
    """`known` holds (better, worse). `label_queries` queues the top results of that many random queries."""
    parsed, *more = Options().under(text_of(project.rubric)).parse([metric])
    if more or parsed.k is None:
        raise BadInput(f"A ranking check takes a metric with a k, such as nDCG@10, and not {metric}.")
    twos = list(dict.fromkeys((better, worse) for better, worse in known))
    if any((worse, better) in twos for better, worse in twos):
        raise BadInput("A system can't be known to be both better and worse than another, or than itself.")
    named = [name for two in twos for name in two]
    runs = named_runs(project, [*(systems or (run.name for run in project.runs.all())), *named])
    if len(runs) < 2:
        raise Refused("A ranking check takes two systems or more.")
    freeze = _freeze(project, judge)
    on_step("Reading the labels and the runs")
    labels = without_failed(mix(project_qrels(project, source="people"), _labels_of(freeze, judge)), runs)
    collection = Collection(labels, project_results(runs, labels, [parsed]))
    on_step("Putting the systems in order")
    found = check_order(collection, parsed, twos)
    passed, summary = conclude(found)
    if label_queries and not found["reversals"]:
        found["queued"] = _queue_queries(project, collection, parsed.k, label_queries, seed=freeze.pk)
    with transaction.atomic():
        record = record_check(freeze=freeze, kind="ranking", passed=passed, summary=summary, details=found)
        if found["reversals"]:
            suspend_freeze(freeze=freeze, reason=f"It failed a ranking check. {summary}", discredited=True)
    return RankingCheck.objects.get(pk=record.pk)


def _freeze(project: Project, name: str) -> Freeze:
    judge = get_judge(project, name)
    freeze = valid_freeze(judge)
    if freeze is None:
        raise Refused(f"{name} isn't frozen, so it has no labels to check. {why_not_frozen(judge)}")
    return freeze


def _labels_of(freeze: Freeze, judge: str) -> pl.DataFrame:
    labels = frame_of(
        JudgeLabel.objects.counting().filter(freeze=freeze),
        query=("pair__query__key", pl.String),
        document=("pair__document__key", pl.String),
        grade=("grade", pl.Int64),
    )
    if labels.is_empty():
        raise Refused(f"{judge} hasn't labelled the pool yet, so it puts the systems in no order.")
    return labels


def _queue_queries(project: Project, collection: Collection, depth: int, count: int, *, seed: int) -> int:
    """A freeze has one random order of queries, so asking for more adds to those already labelled."""
    places = list(range(len(collection.queries)))
    random.Random(seed).shuffle(places)
    wanted = collection.pairs[collection.top_pairs(depth)].filter(
        pl.col("place").is_in(places[:count]), source="judge"
    )
    return queue_pairs(project=project, pairs=wanted.select(KEY), reason=Reason.CHECK)
