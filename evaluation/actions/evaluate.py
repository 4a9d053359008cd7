import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from django.db import transaction

from core.errors import Refused
from evaluation.models.evaluation import Evaluation, pack
from evaluation.reports.regressions import add_texts
from evaluation.selectors.collection import (
    failed_queries,
    project_labels,
    project_results,
    with_one_yardstick,
)
from evaluation.selectors.evaluations import named_runs
from evaluation.stats.collection import Collection
from evaluation.stats.options import Options
from evaluation.stats.report import build_report
from evaluation.stats.verdict import Report
from labelling.models.project import Project


def evaluate_project(
    *,
    project: Project,
    systems: Sequence[str] = (),
    options: Options | Mapping[str, Any] | None = None,
    source: str = "all",
    on_step: Callable[[str], object] = lambda step: None,
) -> Evaluation:
    """`systems` names runs, the baseline first; none is all. `options` may be JSON, as a job keeps them."""
    options = options if isinstance(options, Options) else Options.of(options or {})
    if options.relevant_from is None:
        options = replace(options, relevant_from=project.rubric.relevant_from)
    runs = named_runs(project, systems)
    on_step("Reading the labels")
    labels = project_labels(project, runs, source)
    on_step("Reading the runs")
    results = project_results(runs, labels, options.scored)
    labels = with_one_yardstick(project, labels, results.values(), options.primary.depth)
    collection = Collection(labels, results)
    if collection.is_empty:
        raise Refused(
            "None of these runs has results for a labelled query. Label some of their results first."
        )
    on_step("Scoring the runs and testing their differences")
    tags = dict(project.queries.values_list("key", "tags"))
    report = build_report(collection, options, tags, failed_queries(runs))
    add_texts(
        report,
        queries=lambda keys: dict(project.queries.filter(key__in=keys).values_list("key", "text")),
        documents=lambda keys: {found.key: found.fields for found in project.documents.filter(key__in=keys)},
        chosen=project.shown_fields,
    )
    on_step("Saving the report")
    evaluation = Evaluation(
        project=project,
        systems=list(results),
        metric=report["metric"],
        source=source,
        verdict=report["verdict"]["sentence"],
        tone=report["verdict"]["tone"],
        packed_summary=pack(_summary(report)),
        packed_report=pack(report),
        labels=_parquet(labels),
        results=_parquet(pl.concat(run.with_columns(system=pl.lit(name)) for name, run in results.items())),
        holes=_parquet(collection.holes(options.primary.depth)),
    )
    with transaction.atomic():
        evaluation.save()
        evaluation.freezes.set(labels["freeze"].drop_nulls().unique().to_list())
    return evaluation


def reproduce(*, evaluation: Evaluation) -> str:
    """Scores the saved labels and results anew. A refusal names each figure that comes out otherwise."""
    saved, results = evaluation.full_report(), stored_frame(evaluation.results)
    runs = {name: results.filter(system=name).drop("system") for name in evaluation.systems}
    again = build_report(Collection(stored_frame(evaluation.labels), runs), Options.of(saved["options"]))
    before, after = _figures(saved), _figures(again)
    if differing := [name for name, value in before.items() if abs(after[name] - value) > 1e-9]:
        raise Refused(f"Scored anew, these figures differ: {', '.join(differing)}.")
    return "Scored anew from its saved labels and results, every figure is the same."


def stored_frame(parquet: bytes | memoryview) -> pl.DataFrame:
    return pl.read_parquet(bytes(parquet))


def _parquet(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


def _summary(report: Report) -> Report:
    def brief(part: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in part.items() if key != "per_query"}

    systems = {name: brief(system) for name, system in report["systems"].items()}
    return {**report, "systems": systems, "comparisons": [brief(found) for found in report["comparisons"]]}


def _figures(report: Report) -> dict[str, float]:
    figures = {
        f"{metric} of {name}": mean
        for name, system in report["systems"].items()
        for metric, mean in system["mean"].items()
    }
    return figures | {
        "p of {b} against {a} on {metric}".format(**c): c["p_holm"] for c in report["comparisons"]
    }
