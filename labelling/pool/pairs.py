"""Stores pairs, each with its place in the random order that samples are drawn from."""

import secrets

import polars as pl

from core.frames import frame_of, long_list
from core.steps import OnStep, unwatched
from core.wording import counted
from labelling.corpus.bulk import insert_rows
from labelling.corpus.frames import with_ids
from labelling.corpus.models import Document, Query
from labelling.pool.models import Pair
from labelling.projects.models import Project

PAIR_IDS = ["query_id", "document_id"]


def insert_pairs(project: Project, pairs: pl.DataFrame, on_step: OnStep = unwatched) -> None:
    """Inserts new pairs.

    A query's pairs get their ids in random order, so that an id tells annotators nothing about rank.
    """
    draws = pl.Series(memoryview(secrets.token_bytes(8 * pairs.height)).cast("Q").tolist(), dtype=pl.UInt64)
    rows = pairs.with_columns(draw=draws // 4).sort("query_id", "draw")
    on_step(f"Storing {counted(rows.height, 'pair')}", 0, 0)
    insert_rows(Pair, rows, project_id=project.pk)


def known_pairs(project: Project, frame: pl.DataFrame) -> pl.DataFrame:
    """Adds `query_id, document_id, pair_id` to `query, document`, each null if it isn't stored."""
    frame = with_ids(frame, Query.with_staged.filter(project=project), "query")
    frame = with_ids(frame, Document.with_staged.filter(project=project), "document")
    return _with_pair_ids(frame)


def with_pairs(project: Project, frame: pl.DataFrame, on_step: OnStep = unwatched) -> pl.DataFrame:
    """Adds `pair_id` to `query, document`. A pair that is new is stored outside the pool."""
    queries, documents = (frame.select(key=pl.col(name).unique().sort()) for name in ("query", "document"))
    insert_rows(Query, queries, project_id=project.pk, text="", tags="[]")
    insert_rows(Document, documents, project_id=project.pk)
    frame = known_pairs(project, frame)
    new = frame.filter(pl.col("pair_id").is_null()).select(PAIR_IDS).unique(maintain_order=True)
    if new.is_empty():
        return frame
    insert_pairs(project, new, on_step)
    return _with_pair_ids(frame.drop("pair_id"))


def _with_pair_ids(frame: pl.DataFrame) -> pl.DataFrame:
    rows = Pair.objects.filter(query__in=long_list(frame["query_id"].drop_nulls().unique()))
    known = frame_of(rows, pair_id=("pk", pl.Int64), **{name: (name, pl.Int64) for name in PAIR_IDS})
    return frame.join(known, PAIR_IDS, "left", maintain_order="left")
