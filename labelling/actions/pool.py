"""Builds the pool, which is the union of the runs' top k."""

from dataclasses import dataclass
from functools import partial

import polars as pl
from django.db import transaction

from core.errors import BadInput, Refused
from core.steps import OnStep, unwatched
from core.wording import counted
from labelling.actions.bulk import update_column
from labelling.actions.queue import refresh_queue
from labelling.actions.store_pairs import PAIR_IDS, insert_pairs
from labelling.formats.limits import POOL_DEPTH
from labelling.formats.options import quoted
from labelling.models.pair import Pair, Part
from labelling.models.project import Project
from labelling.selectors.frames import frame_of
from labelling.selectors.gold_candidates import practice_pairs
from labelling.selectors.keys import with_ids
from labelling.selectors.runs import run_frame

PRACTICE_SHARE = 5
PRACTICE_PAIRS = 200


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
