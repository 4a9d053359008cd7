"""Reads any table. It handles separators, header rows, titles above the header and empty rows.

TREC's files have no header, so one that was given as the wrong kind is recognised here. It could otherwise
be read without complaint.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from core.text_files import Source
from loading.formats.columns import ALL_NAMES, LINE, plain
from loading.formats.delimited import delimited_batches
from loading.formats.json_records import record_batches, records_table
from loading.formats.json_values import is_json
from loading.formats.options import DEFAULTS, ReadOptions

LINES_LOOKED_AT = 20
SHAPES = {
    "labels": ("the four columns of TREC qrels", re.compile(r"\S+\s+(Q?0|\d\.5)\s+\S+\s+-?\d+")),
    "runs": ("the six columns of a TREC run", re.compile(r"\S+\s+Q0\s+\S+\s+\d+\s+\S+\s+\S+")),
}


def read_table(
    path: Path | str | Source,
    *,
    options: ReadOptions = DEFAULTS,
    names: Collection[str] = (),
    pairs: bool = False,
) -> pl.DataFrame:
    """Reads a CSV, TSV, xlsx, JSON or JSON Lines file as text cells, with each row's line in the column
    `LINE`.

    A blank cell is "". Columns without a header are called `column 1` and so on. `names` are further column
    names by which to know the header. `pairs` says that rows are query–document pairs, so that white space
    may set cells apart and JSON may nest documents in queries.
    """
    source = path if isinstance(path, Source) else Source(path)
    batches = list(table_batches(source, options=options, names=names, pairs=pairs))
    return pl.concat(batches, how="diagonal").with_columns(pl.exclude(LINE).fill_null(""))


def table_batches(
    source: Source, *, options: ReadOptions = DEFAULTS, names: Collection[str] = (), pairs: bool = False
) -> Iterator[pl.DataFrame]:
    """Reads a table a few megabytes at a time."""
    known = ALL_NAMES | {plain(name) for name in (*names, *options.columns.values(), *options.raters)} - {""}
    if source.is_workbook:
        from loading.formats.workbook import read_sheet

        batches = iter([read_sheet(source, known, options.sheet)])
    elif is_json(source):
        batches = (records_table(batch, source) for batch in record_batches(source, pairs=pairs))
    else:
        batches = delimited_batches(source, known, spaces=pairs)
    empty = True
    for batch in batches:
        if batch.height and batch.width > 1:
            empty = False
            yield batch
    if empty:
        raise source.error("The file has no rows of data.")


def refuse_other_trec_kind(source: Source, wanted: str, options: ReadOptions) -> None:
    if source.is_workbook or options.columns:
        return
    lines = list(filter(None, map(str.strip, source.head.splitlines()[:LINES_LOOKED_AT])))
    for kind, (description, shape) in SHAPES.items():
        if kind != wanted and lines and all(map(shape.fullmatch, lines)):
            raise source.error(f"This has {description}, so it holds {kind}, not {wanted}.")
