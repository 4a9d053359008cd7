"""Reads files of runs: TREC's, MS MARCO's, tables and JSON."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from core import limits
from core.text_files import Source
from core.wording import quoted
from loading.formats.cells import both_lines, check_ids, first_repeat, numbers, row_error, trimmed
from loading.formats.columns import Columns
from loading.formats.options import DEFAULTS, ReadOptions
from loading.formats.pair_table import NO_DOCUMENTS, NO_QUERIES, PairTable
from loading.formats.tables import read_table, refuse_other_trec_kind
from loading.formats.trec_runs import Keep, lists_lowest_first, ranked, regular_trec_run

HEADERLESS = {
    2: ("query_id", "document"),
    3: ("query_id", "document", "score"),
    4: ("query_id", "document", "rank", "score"),
    5: ("query_id", None, "document", "rank", "score"),
    6: ("query_id", None, "document", "rank", "score", "run"),
}
LOWEST_FIRST = (
    "Scores rise down each list, and the highest counts as first. If they are distances, negate them."
)


@dataclass(frozen=True)
class RunFile:
    file: str
    runs: dict[str, pl.DataFrame]
    # The text that the file carries beside its results.
    queries: pl.DataFrame = field(default_factory=NO_QUERIES.clone)
    documents: pl.DataFrame = field(default_factory=NO_DOCUMENTS.clone)
    notes: list[str] = field(default_factory=list)


def read_runs(path: Path | str, *, options: ReadOptions = DEFAULTS) -> dict[str, pl.DataFrame]:
    """Reads each run, by name, as `query, document, rank`.

    A query's results come together and in order, from rank 1.
    """
    return read_run_file(path, options=options).runs


def read_run_file(
    path: Path | str, *, options: ReadOptions = DEFAULTS, keep: Keep = pl.DataFrame.clone
) -> RunFile:
    source = Source(path)
    if not options.columns and (runs := regular_trec_run(source, keep)):
        return RunFile(source.name, runs)
    refuse_other_trec_kind(source, "runs", options)
    table = read_table(source, options=options, pairs=True)
    if "unrateable" in table.columns and {"query_text", "doc_id"} <= set(table.columns):
        # A Quepid book lists a result once for each of its raters.
        table = table.unique(["query_text", "doc_id"], keep="first", maintain_order=True)
    columns = Columns(table.columns, options, source.name)
    if not columns.has_header:
        columns.assume(*HEADERLESS.get(len(columns.names), ()))
    pairs = PairTable(source, table, columns)
    results = pairs.pairs.with_columns(run=trimmed(table, columns.find("run")))
    if results["run"].n_unique() == 1 and not (source.nameless and results["run"][0]):
        sheet = options.sheet if source.is_workbook else None
        results = results.with_columns(run=pl.lit(f"{source.stem} {sheet}" if sheet else source.stem))
    if not columns.has_header and not options.columns and _are_texts(results, len(columns.names)):
        raise columns.doubt("This has an id and a text on each line, like queries or documents.", "document")
    check_ids(results, ["run"], source.name, limits.NAME_CHARACTERS)
    if repeat := first_repeat(results, ["run", "query", "document"]):
        query, document = quoted(repeat[0]["query"]), quoted(repeat[0]["document"])
        cause = f"Document {document} comes twice for query {query}{both_lines(*repeat)}."
        raise row_error(cause, repeat[1], source.name)
    results = results.with_columns(score=_scores(results, table, columns))
    runs = {str(name): keep(ranked(run)) for (name,), run in results.group_by("run", maintain_order=True)}
    notes = [f"{source.name}: {LOWEST_FIRST}"] if lists_lowest_first(results) else []
    return RunFile(source.name, runs, pairs.queries(), pairs.documents(), notes)


def _are_texts(results: pl.DataFrame, width: int) -> bool:
    return width == 2 and results["query"].is_unique().all() and results["document"].str.contains(" ").any()


def _scores(results: pl.DataFrame, table: pl.DataFrame, columns: Columns) -> pl.Series:
    """Works out the scores that order the results.

    Without scores the ranks decide, and without those the order of the rows.
    """
    score, rank = (trimmed(table, columns.find(role)) for role in ("score", "rank"))
    if (score != "").any():
        score = numbers(results.with_columns(score=score), "score", columns.file)
        if columns.has_header or len(columns.names) != 3 or not _are_ranks(results.with_columns(score=score)):
            return score
        rank = score
    elif (rank != "").any():
        rank = numbers(results.with_columns(rank=rank), "rank", columns.file)
    elif not columns.has_header and len(columns.names) > 2:
        raise columns.doubt("No column is known to hold the rank or the score.", "rank")
    return -rank.rank("ordinal").cast(pl.Float64)


def _are_ranks(results: pl.DataFrame) -> bool:
    """Returns whether the third column holds ranks.

    MS MARCO's counts up from 1, where other three-column runs have a score that falls.
    """
    value = pl.col("score")
    queries = results.group_by("query").agg(
        counts=(value == value.floor()).all() & value.min().is_between(0, 1), rises=(value.diff() > 0).any()
    )
    return bool(queries["counts"].any() and queries["rises"].any() and (results["score"] % 1 == 0).all())
