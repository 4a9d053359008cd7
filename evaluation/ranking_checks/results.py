"""Works out a ranking check's result, and finishes those whose labels have come in."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from django.db import transaction

from calibration.gate.freezes import suspend_freeze
from calibration.gate.models import Freeze
from calibration.pool_labelling.models import JudgeLabel
from core.errors import BadInput, Refused
from core.frames import frame_of
from core.wording import counted
from evaluation.comparisons.selectors import named_runs, project_results, without_failed
from evaluation.qrels.selectors import project_qrels
from evaluation.ranking_checks.models import RankingCheck
from evaluation.ranking_checks.selectors import due_checks
from evaluation.ranking_checks.statistics import check_order, conclude
from evaluation.scoring.collection import Collection, mix
from evaluation.scoring.metrics import Metric
from evaluation.scoring.options import Options
from labelling.projects.models import Project
from labelling.rubrics.selectors import text_of


def metric_of(project: Project, name: str) -> Metric:
    metric, *more = Options().under(text_of(project.rubric)).parse([name])
    if more or metric.k is None:
        raise BadInput(f"A ranking check takes a metric with a k, such as nDCG@10, and not {name}.")
    return metric


def measure(freeze: Freeze, question: Mapping[str, Any]) -> tuple[Collection, dict[str, Any]]:
    """Scores the systems by the judge's labels and by people's, and compares the two orders."""
    project = freeze.project
    runs, metric = named_runs(project, question["systems"]), metric_of(project, question["metric"])
    labels = without_failed(mix(project_qrels(project, source="people"), _labels_of(freeze)), runs)
    collection = Collection(labels, project_results(runs, labels, [metric]))
    return collection, check_order(
        collection, metric, [(better, worse) for better, worse in question["known"]]
    )


def _labels_of(freeze: Freeze) -> pl.DataFrame:
    labels = frame_of(
        JudgeLabel.objects.counting().filter(freeze=freeze),
        query=("pair__query__key", pl.String),
        document=("pair__document__key", pl.String),
        grade=("grade", pl.Int64),
    )
    if labels.is_empty():
        judge = freeze.fingerprint.judge.name
        raise Refused(f"{judge} hasn't labelled the pool yet, so it puts the systems in no order.")
    return labels


@transaction.atomic
def record_result(check: RankingCheck, found: dict[str, Any]) -> None:
    """Puts the result on the freeze. A check that still waits for labels can fail, and can't pass."""
    record = check.record
    record.details, (record.passed, record.summary) = found, conclude(found)
    if check.waits_for and record.passed is not False:
        record.passed = None
        record.summary = (
            f"This check isn't finished. People are asked to label {counted(len(check.waits_for), 'pair')}, "
            "and it finishes by itself once they have."
        )
    record.save()
    if found["reversals"]:
        reason = f"It failed a ranking check. {record.summary}"
        suspend_freeze(freeze=record.freeze, reason=reason, discredited=True)


def finish_ranking_checks(*, project: Project) -> None:
    """Finishes each check whose labels are in. Whatever shows a check or uses the judge's labels calls it."""
    for check in due_checks(project):
        check.waits_for = None
        unfinished = RankingCheck.objects.filter(pk=check.pk, waits_for__isnull=False)
        try:
            _, found = measure(check.record.freeze, check.question)
        except (BadInput, Refused) as failure:
            check.record.summary = f"This check could not be finished. {failure}"
            with transaction.atomic():
                if unfinished.update(waits_for=None):
                    check.record.save()
        else:
            with transaction.atomic():
                if unfinished.update(waits_for=None):
                    record_result(check, found)
