"""Reads a project's runs, and the ids of its queries and documents, as data frames."""

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from core.frames import frame_of, long_list
from labelling.corpus.models import Document, Query, Run

LOOKUP_KEYS = 100_000


def with_ids(frame: pl.DataFrame, rows: QuerySet[Query] | QuerySet[Document], name: str) -> pl.DataFrame:
    """Adds `NAME_id` for the keys in the column `name`: null for those that are not among the rows."""
    keys = frame[name].unique().sort()
    columns = {name: ("key", pl.String), f"{name}_id": ("pk", pl.Int64)}
    found = (
        frame_of(rows.filter(key__in=long_list(keys.slice(start, LOOKUP_KEYS))), **columns)
        for start in range(0, len(keys) or 1, LOOKUP_KEYS)
    )
    return frame.join(pl.concat(found), on=name, how="left", maintain_order="left")


def run_frame(run: Run, *, depth: int | None = None) -> pl.DataFrame:
    """Returns a run as `query, document, rank`, down to `depth`, with a query's results together and in
    order.
    """
    rows = run.rankings.order_by("pk").values_list("query", Cast("documents", TextField()))
    return rankings_frame(list(rows), depth)


def rankings_frame(rows: list[tuple[str, str]], depth: int | None = None) -> pl.DataFrame:
    """Turns rows of a query and its documents as JSON into `query, document, rank`."""
    rankings = pl.DataFrame(rows, schema={"query": pl.String, "document": pl.String}, orient="row")
    documents = pl.col("document").str.json_decode(pl.List(pl.String))
    return (
        rankings.with_columns(documents if depth is None else documents.list.head(depth))
        .with_columns(rank=pl.int_ranges(1, pl.col("document").list.len() + 1, dtype=pl.Int32))
        .explode("document", "rank")
    )
