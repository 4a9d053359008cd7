"""Reads files of queries."""

from pathlib import Path

import orjson
import polars as pl

from labelling.formats.cells import both_lines, check_ids, first_repeat, first_row, row_error, trimmed
from labelling.formats.columns import LINE, Columns
from labelling.formats.options import DEFAULTS, ReadOptions, quoted
from labelling.formats.source import Source
from labelling.formats.tables import read_table
from labelling.formats.topics import is_topics, read_topics
from labelling.formats.trec_kinds import refuse_other_trec_kind

QUERY_COLUMNS = ("query", "text", "description", "narrative", "tags")


def read_queries(path: Path | str, *, options: ReadOptions = DEFAULTS) -> pl.DataFrame:
    """Reads `query, text, description, narrative, tags`. A query with no id uses its text as one."""
    source = Source(path)
    refuse_other_trec_kind(source, "queries", options)
    table = read_topics(source) if is_topics(source) else read_table(source, options=options)
    columns = Columns(table.columns, options, source.name)
    if not columns.has_header and len(columns.names) <= 2 and not _text_comes_first(table):
        columns.assume(*("query_id", "query")[-len(columns.names) :])
    text = columns.require("query", "text question", "title")
    frame = pl.DataFrame(
        {
            "query": trimmed(table, columns.find("query_id", "id", "number num") or text),
            "text": trimmed(table, text),
            "description": trimmed(table, columns.find("description")),
            "narrative": trimmed(table, columns.find("narrative")),
            "tags": trimmed(table, columns.find("tags")),
            "line": table[LINE],
        }
    )
    check_ids(frame, ["query"], source.name)
    if row := first_row(frame, pl.col("text") == ""):
        raise row_error("The query has no text.", row, source.name)
    frame = frame.unique(QUERY_COLUMNS, keep="first", maintain_order=True)
    if repeat := first_repeat(frame, ["query"]):
        cause = f"Query {quoted(repeat[0]['query'])} comes twice, and differs{both_lines(*repeat)}."
        raise row_error(cause, repeat[1], source.name)
    tags = pl.Series([_tags(cell) for cell in frame["tags"]], dtype=pl.List(pl.String))
    return frame.with_columns(tags=tags).select(QUERY_COLUMNS)


def _text_comes_first(table: pl.DataFrame) -> bool:
    """Returns whether the first column is a query's text and not its id, as in a log of queries and their
    counts.
    """
    spaced = [trimmed(table, name).str.contains(" ").any() for name in table.columns[1:]]
    return spaced == [True, False]


def _tags(cell: str) -> list[str]:
    try:
        tags = orjson.loads(cell) if cell.startswith('["') else cell.replace(";", ",").split(",")
    except orjson.JSONDecodeError:
        tags = [cell]
    return list(dict.fromkeys(filter(None, (str(tag).replace("\0", "").strip() for tag in tags))))
