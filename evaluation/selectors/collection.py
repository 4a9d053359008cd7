"""A project's labels and runs, in the form that scoring takes."""

from collections.abc import Iterable, Sequence

import polars as pl

from core.errors import Refused
from evaluation.selectors.qrels import freeze_qrels, project_qrels
from evaluation.stats.collection import KEY, mix, reach
from evaluation.stats.metrics import FIRST_PAGE, Metric
from labelling.models.project import Project
from labelling.models.run import Run
from labelling.selectors.keys import with_ids
from labelling.selectors.runs import run_frame


def failed_queries(runs: Sequence[Run]) -> list[str]:
    """An engine's failure on a query is not an empty result, so no system is scored on that query."""
    return sorted({query for run in runs for query in run.source.get("failed", ())})


def without_failed(labels: pl.DataFrame, runs: Sequence[Run]) -> pl.DataFrame:
    return labels.filter(~pl.col("query").is_in(failed_queries(runs)))


def project_labels(project: Project, runs: Sequence[Run], source: str = "all") -> pl.DataFrame:
    """As a collection takes them, and with the `freeze` behind each of the judge's."""
    none = pl.DataFrame(
        schema={"query": pl.String, "document": pl.String, "grade": pl.Int64, "freeze": pl.Int64}
    )
    people, judge = (
        project_qrels(project, source=rater) if source in ("all", rater) else none
        for rater in ("people", "judge")
    )
    labels = mix(people, judge).join(judge.select(*KEY, "freeze"), on=KEY, how="left").sort(KEY)
    labels = without_failed(labels, runs)
    if labels.is_empty():
        whose = {"all": "", "people": " from people", "judge": " from a frozen judge"}[source]
        raise Refused(f"There are no labels{whose} to score with yet. Label some of the pool first.")
    return labels


def project_results(
    runs: Sequence[Run], labels: pl.DataFrame, metrics: Sequence[Metric]
) -> dict[str, pl.DataFrame]:
    depth = max(FIRST_PAGE, *(metric.depth for metric in metrics)) if all(m.k for m in metrics) else None
    return {run.name: reach(run_frame(run, depth=depth), labels, metrics) for run in runs}


def with_one_yardstick(
    project: Project, labels: pl.DataFrame, results: Iterable[pl.DataFrame], depth: int
) -> pl.DataFrame:
    """Judges differ in leniency too, so `judge` keeps one freeze: the one that knows most top results."""
    freezes = labels["freeze"].drop_nulls().unique().sort(descending=True)
    if len(freezes) < 2:
        return labels
    top = pl.concat(results).filter(pl.col("rank") <= depth).select(pl.col(KEY).cast(pl.String))
    yardstick = max(
        (freeze_qrels(project, freeze).select(*KEY, judge="grade") for freeze in freezes),
        key=lambda grades: grades.join(top, on=KEY, how="semi").height,
    )
    return labels.drop("judge").join(yardstick, on=KEY, how="left", maintain_order="left")


def showable(project: Project, pairs: pl.DataFrame) -> pl.DataFrame:
    """Those of the pairs whose query and document are loaded, so that a person can label them."""
    found = with_ids(pairs, project.queries.exclude(text=""), "query")
    found = with_ids(found, project.documents.exclude(body=None), "document")
    return found.drop_nulls(["query_id", "document_id"]).drop("query_id", "document_id")
