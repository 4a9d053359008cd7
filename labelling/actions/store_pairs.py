"""Stores pairs, each with its place in the random order that samples are drawn from."""

import secrets

import polars as pl

from core.steps import OnStep, unwatched
from core.wording import counted
from labelling.actions.bulk import insert_rows
from labelling.models.document import Document
from labelling.models.pair import Pair
from labelling.models.project import Project
from labelling.models.query import Query
from labelling.selectors.among import long_list
from labelling.selectors.frames import frame_of
from labelling.selectors.keys import with_ids

PAIR_IDS = ["query_id", "document_id"]


def insert_pairs(project: Project, pairs: pl.DataFrame, on_step: OnStep = unwatched) -> None:
    """Inserts new pairs.

    A query's pairs get their ids in random order, so that an id tells annotators nothing about rank.
    """
    draws = pl.Series(memoryview(secrets.token_bytes(8 * pairs.height)).cast("Q").tolist(), dtype=pl.UInt64)
    rows = pairs.with_columns(draw=draws // 4).sort("query_id", "draw")
    on_step(f"Storing {counted(rows.height, 'pair')}", 0, 0)
    insert_rows(Pair, rows, project_id=project.pk)


def with_pairs(project: Project, frame: pl.DataFrame, on_step: OnStep = unwatched) -> pl.DataFrame:
    """Adds `pair_id` to `query, document`. A pair that is new is stored outside the pool."""
    queries, documents = (frame.select(key=pl.col(name).unique().sort()) for name in ("query", "document"))
    insert_rows(Query, queries, project_id=project.pk, text="", tags="[]")
    insert_rows(Document, documents, project_id=project.pk)
    frame = with_ids(with_ids(frame, project.queries.all(), "query"), project.documents.all(), "document")
    rows = Pair.objects.filter(query__in=long_list(frame["query_id"].unique()))
    columns = {"pair_id": ("pk", pl.Int64)} | {name: (name, pl.Int64) for name in PAIR_IDS}
    known = frame_of(rows, **columns)
    new = (
        frame.select(PAIR_IDS)
        .unique(maintain_order=True)
        .join(known, PAIR_IDS, "anti", maintain_order="left")
    )
    if new.height:
        insert_pairs(project, new, on_step)
        known = frame_of(rows, **columns)
    return frame.join(known, PAIR_IDS, maintain_order="left")
