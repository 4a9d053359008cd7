"""Refuses, before a byte is written, qrels that a format would change or lose."""

import polars as pl

from core.errors import BadInput
from evaluation.formats.catalogue import FORMATS

SHEET_ROWS = 1_048_575
CELL_LENGTH = 32_767
NOUNS = {"query": "query id", "document": "document id", "text": "query"}


def check_fit(qrels: pl.DataFrame, name: str) -> None:
    if cause := _misfit(qrels, name):
        others = " or ".join(other for other in ("jsonl", "xlsx") if not _misfit(qrels, other))
        raise BadInput(f"{FORMATS[name].title} can't hold {cause}. Use the format {others}.")


def known_by_text(qrels: pl.DataFrame, name: str) -> bool:
    """Whether the file tells queries apart by their text, having no room for their ids."""
    if name == "ranklib":
        return bool(qrels["query"].str.contains(r"[\s\x1c-\x1f#:]").any())
    return name in ("quepid", "opensearch")


def _misfit(qrels: pl.DataFrame, name: str) -> str | None:
    for unfit in FORMATS[name].unfit:
        values = qrels[unfit.column]
        if found := _first_few(values.filter(values.str.contains(unfit.pattern))):
            return f"the {NOUNS[unfit.column]} {found}: {unfit.reason}"
    if name == "xlsx":
        return _too_large_for_a_sheet(qrels)
    by_text = known_by_text(qrels, name)
    if by_text or FORMATS[name].needs_text:
        queries = qrels.select("query", pl.col("text").str.strip_chars()).unique("query", maintain_order=True)
        if found := _first_few(queries.filter(text="")["query"]):
            return f"the query id {found}: it needs the query's text, which isn't loaded"
        if by_text and (found := _first_few(queries.filter(pl.col("text").is_duplicated())["query"])):
            return f"the query id {found}: it knows a query by its text, which these share"
    return None


def _too_large_for_a_sheet(qrels: pl.DataFrame) -> str | None:
    if qrels.height > SHEET_ROWS:
        return f"{qrels.height:,} grades: a sheet takes {SHEET_ROWS:,}"
    for column, noun in NOUNS.items():
        if found := _first_few(qrels.filter(pl.col(column).str.len_chars() > CELL_LENGTH)[column]):
            return f"the {noun} {found}: a cell takes {CELL_LENGTH:,} characters"
    return None


def _first_few(values: pl.Series) -> str:
    distinct = values.unique(maintain_order=True)
    named = ", ".join(repr(value[:80]) for value in distinct.head(3))
    return f"{named} and {len(distinct) - 3:,} more" if len(distinct) > 3 else named
