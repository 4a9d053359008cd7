"""Side by side straight from files, with no Django and no database."""

from collections.abc import Sequence
from pathlib import Path

import orjson
import polars as pl

from core.errors import BadInput
from evaluation.actions.evaluate_files import read_systems
from evaluation.pairwise.backends import parse_pairwise_spec
from evaluation.pairwise.cache import FileCache
from evaluation.pairwise.lists import USUAL_K, Query, Result, documents_in, pair_up_lists, systems_to_compare
from evaluation.pairwise.plan import Plan
from labelling.display import shown_fields
from labelling.formats.documents import read_documents
from labelling.formats.options import DEFAULTS, ReadOptions
from labelling.formats.queries import read_queries


def plan_from_files(
    *,
    runs: Sequence[Path],
    queries: Path,
    documents: Path,
    judge: str,
    system_pairs: Sequence[str] = (),
    k: int = USUAL_K,
    swap: bool = True,
    cache: Path | None = None,
    reading: ReadOptions = DEFAULTS,
) -> Plan:
    backend = parse_pairwise_spec(judge)
    if backend.names_endpoint:
        raise BadInput("endpoint=NAME needs a project. On files, give base_url=URL.")
    tops = read_systems(runs, lambda run: run.filter(pl.col("rank") <= k), reading)
    twos = systems_to_compare(list(tops), system_pairs)
    rankings = {
        name: dict(tops[name].group_by("query").agg(pl.col("document").sort_by("rank")).iter_rows())
        for name in {name for two in twos for name in two}
    }
    texts = read_queries(queries, options=reading).select("query", "text", "description", "narrative")
    asked = {key: Query(*words) for key, *words in texts.fill_null("").iter_rows()}
    bodies = read_documents(documents, options=reading).select("document", "fields")
    results = {
        key: Result(key, shown_fields((), orjson.loads(body)))
        for key, body in bodies.filter(pl.col("document").is_in(documents_in(rankings))).iter_rows()
    }
    return Plan(
        backend, [pair_up_lists(two, rankings, asked, results) for two in twos], k, swap, FileCache(cache)
    )
