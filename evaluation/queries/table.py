"""Lists a saved evaluation's queries, each with the baseline's score and one other system's."""

from dataclasses import dataclass

import polars as pl
from django.db.models import TextField
from django.db.models.functions import Cast

from core.errors import BadInput
from core.frames import frame_of
from core.wording import listed, quoted
from evaluation.comparisons.models import Evaluation
from evaluation.scoring.significance import TOLERANCE

# A minus sign in front reverses an order.
SORT_BY = ("difference", "text", "baseline", "score", "holes")
SORTS = [sign + column for column in SORT_BY for sign in ("", "-")]
LONGEST_SEARCH = 200


@dataclass(frozen=True)
class Listing:
    """Which system is set against the baseline, which queries are listed, and in what order."""

    system: str = ""
    search: str = ""
    tag: str = ""
    sort: str = ""


def chosen_system(evaluation: Evaluation, name: str) -> str:
    """With no name, the system that the verdict speaks of."""
    if name and name not in evaluation.systems:
        raise BadInput(
            f"Evaluation {evaluation.number} has no system {quoted(name)}. "
            f"Its systems are {listed(evaluation.systems, 10)}."
        )
    return name or evaluation.system or str(evaluation.systems[-1])


def all_queries(evaluation: Evaluation, system: str) -> pl.DataFrame:
    """Columns: query, text, tags, baseline, score, difference, holes. The text and tags are today's."""
    scores = pl.read_parquet(bytes(evaluation.query_scores))
    baseline = scores.filter(system=evaluation.systems[0]).select("query", baseline="score")
    holes = pl.read_parquet(bytes(evaluation.holes)).group_by("query").len("holes")
    texts = frame_of(
        evaluation.project.queries.annotate(tags_json=Cast("tags", TextField())),
        query=("key", pl.String),
        text=("text", pl.String),
        tags=("tags_json", pl.String),
    )
    difference = pl.col("score") - pl.col("baseline")
    return (
        baseline.join(scores.filter(system=system), on="query")
        .join(texts, on="query", how="left")
        .join(holes, on="query", how="left")
        .select(
            "query",
            pl.when(pl.col("text") != "").then("text").otherwise("query"),
            pl.col("tags").fill_null("[]").str.json_decode(pl.List(pl.String)),
            "baseline",
            "score",
            pl.when(difference.abs() > TOLERANCE).then(difference).otherwise(0.0).alias("difference"),
            pl.col("holes").fill_null(0),
        )
    )


def narrowed(queries: pl.DataFrame, listing: Listing) -> pl.DataFrame:
    """Keeps the queries that have the tag and every word of the search. By default the worst come first."""
    if listing.tag:
        queries = queries.filter(pl.col("tags").list.contains(pl.lit(listing.tag)))
    searched = (pl.col("text") + " " + pl.col("query")).str.to_lowercase()
    for word in listing.search.lower().split():
        queries = queries.filter(searched.str.contains(word, literal=True))
    column = listing.sort.removeprefix("-") or SORT_BY[0]
    first = pl.col(column).str.to_lowercase() if column == "text" else pl.col(column)
    return queries.sort(first, "score", "query", descending=[listing.sort.startswith("-"), False, False])


def list_queries(evaluation: Evaluation, listing: Listing) -> pl.DataFrame:
    return narrowed(all_queries(evaluation, chosen_system(evaluation, listing.system)), listing)
