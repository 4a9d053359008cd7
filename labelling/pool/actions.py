"""Builds the pool, which is the union of the runs' top k.

Each pair gets its place in the random order that samples are drawn from. Pages and the API build a small
pool at once, and a large one as a job.
"""

import secrets
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import polars as pl
from django.db import transaction
from django.urls import reverse

from core.errors import BadInput, Refused
from core.frames import frame_of, long_list
from core.limits import POOL_DEPTH
from core.steps import OnStep, unwatched
from core.wording import counted, quoted
from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.corpus.bulk import insert_rows, update_column
from labelling.corpus.frames import run_frame, with_ids
from labelling.corpus.models import Document, Query
from labelling.gold.selectors import practice_pairs
from labelling.pool.models import Pair, Part
from labelling.projects.models import Project
from labelling.queue.actions import refresh_queue

PRACTICE_SHARE = 5
PRACTICE_PAIRS = 200

AT_ONCE_RESULTS = 50_000

PAIR_IDS = ["query_id", "document_id"]


@dataclass(frozen=True)
class Pooled:
    depth: int
    runs: int
    pairs: int
    added: int
    practice: int
    # Pairs in the top k that stay out of the pool, and some of the ids that they lack.
    without_document: int
    missing_documents: list[str]
    without_query: int
    missing_queries: list[str]

    @property
    def summary(self) -> str:
        return f"The pool has {counted(self.pairs, 'pair')}, {self.added:,} of them new."

    @property
    def notes(self) -> list[str]:
        left_out = (
            ("document", self.without_document, self.missing_documents),
            ("query", self.without_query, self.missing_queries),
        )
        return [
            f"{counted(count, 'pair stays', 'pairs stay')} out of the pool because the {kind} "
            f"isn't loaded, such as {quoted(*ids)}. Load what is missing and pool again."
            for kind, count, ids in left_out
            if count
        ]


def build_pool(*, project: Project, depth: int, on_step: OnStep = unwatched) -> Pooled:
    """Adds the runs' top results to the pool.

    Only new pairs are added. They are written in batches, and join the pool all at once.
    """
    if not 1 <= depth <= POOL_DEPTH:
        raise BadInput(f"The depth is a whole number from 1 to {POOL_DEPTH:,}.")
    on_step("Reading the runs", 0, 0)
    top = with_ids(_top(project, depth), project.queries.exclude(text=""), "query")
    top = with_ids(top, project.documents.exclude(body=None), "document")
    no_query = top.filter(pl.col("query_id").is_null())["query"]
    no_document = top.filter(pl.col("query_id").is_not_null(), pl.col("document_id").is_null())["document"]
    added, complete = 0, False
    # Someone who pools less deeply at the same moment may clear the marks of pairs that are to join.
    while not complete:
        marked = _rank_pairs(project, top.drop_nulls().select(*PAIR_IDS, "rank"), on_step)
        on_step("Adding them to the pool", 0, 0)
        joined = _join_pool(project, depth)
        added, complete = added + joined, joined >= marked
    practice = _top_up_practice(project)
    refresh_queue(project=project, on_progress=partial(on_step, "Bringing the queue up to date"))
    return Pooled(
        depth=depth,
        runs=project.runs.count(),
        pairs=project.pool_size,
        added=added,
        practice=practice,
        without_document=len(no_document),
        missing_documents=no_document.unique().sort().head(3).to_list(),
        without_query=len(no_query),
        missing_queries=no_query.unique().sort().head(3).to_list(),
    )


def _top(project: Project, depth: int) -> pl.DataFrame:
    """Returns `query, document, rank`, with the best rank that any run gives."""
    parts: list[pl.DataFrame] = []
    for run in project.runs.all():
        parts.append(run_frame(run, depth=depth))
        # Merging only when the rows have doubled bounds both the work and the memory.
        if sum(map(len, parts)) > 2 * len(parts[0]):
            parts = [_best_ranks(parts)]
    if not parts:
        raise Refused("There is no run to pool. Load at least one system's results first.")
    return _best_ranks(parts)


def _best_ranks(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return parts[0] if len(parts) == 1 else pl.concat(parts).group_by("query", "document").min()


def _rank_pairs(project: Project, top: pl.DataFrame, on_step: OnStep) -> int:
    """Stores the pairs' ranks, and counts the pairs that are about to join the pool.

    A rank on a pair outside the pool marks it as about to join, so marks that a crash left are cleared.
    """
    columns = {name: (name, pl.Int64) for name in ("id", *PAIR_IDS, "pooled_in")}
    known = frame_of(project.pairs.all(), **columns, was=("rank", pl.Int32))
    insert_pairs(project, top.join(known, PAIR_IDS, "anti"), on_step)
    rank = pl.col("rank")
    known = known.join(top, PAIR_IDS, "left").filter(rank.is_not_null() | pl.col("pooled_in").is_null())
    update_column(Pair, known.filter(rank.ne_missing(pl.col("was"))), "rank")
    return top.height - known["pooled_in"].count()


@transaction.atomic
def _join_pool(project: Project, depth: int) -> int:
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
    joining = Pair.objects.filter(project=project, pooled_in=None).exclude(rank=None)
    added = joining.update(pooled_in=project.pool_round + 1)
    project.pool_round += bool(added)
    project.pool_size += added
    project.pool_depth = depth if added else max(depth, project.pool_depth)
    project.save(update_fields=["pool_round", "pool_size", "pool_depth"])
    return added


def _top_up_practice(project: Project) -> int:
    practice = practice_pairs(project)
    wanted = min(project.pool_size // PRACTICE_SHARE, PRACTICE_PAIRS) - practice.count()
    if wanted > 0:
        candidates = project.pairs.filter(pooled_in__isnull=False, part=Part.OPEN)
        chosen = list(candidates.order_by("-draw").values_list("pk", flat=True)[:wanted])
        Pair.objects.filter(pk__in=chosen, part=Part.OPEN).update(part=Part.PRACTICE)
    return practice.count()


def start_pooling(*, project: Project, depth: int) -> Pooled | Job:
    if project.pool_size + sum(run.result_count for run in project.runs.all()) <= AT_ONCE_RESULTS:
        return build_pool(project=project, depth=depth)
    return start_job(
        task=pool_in_background,
        scope=project.slug,
        key="pool",
        runs_to_end=True,
        title=f"Pool the runs' top {depth}",
        arguments={"depth": depth},
        done_url=reverse("project", args=[project.slug]),
    )


def pool_in_background(work: Work) -> dict[str, Any]:
    pooled = build_pool(
        project=Project.objects.get(slug=work.job.scope),
        depth=work.arguments["depth"],
        on_step=lambda step, done, total: work.report(done, total, step=step),
    )
    return asdict(pooled) | {"summary": " ".join([pooled.summary, *pooled.notes])}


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
