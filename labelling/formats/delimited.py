"""Reads CSV, TSV and text separated by white space, as batches of text cells."""

import csv
from collections.abc import Collection, Iterator
from itertools import islice

import polars as pl

from core.wording import counted
from labelling.formats import limits
from labelling.formats.columns import LINE, unnamed
from labelling.formats.layout import SPACES, TableDialect, column_names, find_dialect, find_header
from labelling.formats.lines import numbered_lines
from labelling.formats.source import Source

BATCH_ROWS = 50_000
SEPARATOR_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", SPACES: "spaces"}

csv.field_size_limit(limits.LINE_CHARACTERS)


def delimited_batches(source: Source, known: Collection[str], *, spaces: bool) -> Iterator[pl.DataFrame]:
    dialect = find_dialect(source.head, source.suffix, spaces=spaces)
    rows = dialect.rows(source.head)
    if dialect.separator == SPACES:
        rows = [[] if row[:1] == ["#"] else row for row in rows]
    header = find_header(rows, known)
    first = rows[header] if header is not None else next((row for row in rows if "".join(row).strip()), [])
    # Spreadsheets end rows with separators for columns that hold nothing.
    first = first[
        : max((place + 1 for row in rows for place, cell in enumerate(row) if cell.strip()), default=0)
    ]
    if len(first) > limits.COLUMNS:
        raise source.error(f"There are more than {limits.COLUMNS:,} columns, which is the limit.")
    names = (
        column_names(first) if header is not None else [unnamed(place) for place in range(len(first) or 1)]
    )
    skip = 0 if header is None else header + 1
    for cells in (
        _quoted(source, dialect, skip, len(names)) if dialect.quoting else _unquoted(source, dialect, skip)
    ):
        yield _spread(cells, names, source, dialect)


def _unquoted(source: Source, dialect: TableDialect, skip: int) -> Iterator[pl.DataFrame]:
    for first_line, block in source.blocks():
        lines = numbered_lines(first_line, block)
        lines = lines.filter(pl.col(LINE) > skip, pl.col("line").str.contains(r"\S"))
        if dialect.separator == SPACES:
            lines = lines.filter(~pl.col("line").str.starts_with("# "))
            cells = pl.col("line").str.extract_all(r"[^ \t]+")
        else:
            cells = pl.col("line").str.split(dialect.separator)
        yield lines.select(LINE, cells=cells)


def _quoted(source: Source, dialect: TableDialect, skip: int, width: int) -> Iterator[pl.DataFrame]:
    reader = csv.reader(source.lines(), delimiter=dialect.separator, skipinitialspace=True, strict=True)
    line, size = 1, 0
    lines: list[int] = []
    cells: list[str] = []
    try:
        for _ in islice(reader, skip):
            line = reader.line_num + 1
        for row in reader:
            if text := "".join(row).strip():
                if len(row) < width or (len(row) > width and "".join(row[width:]).strip()):
                    raise source.error(_wrong_width(len(row), width, dialect), line)
                lines.append(line)
                cells += row[:width]
                size += len(text)
            if len(lines) == BATCH_ROWS or size > limits.BLOCK_CHARACTERS:
                yield _batch(lines, cells, width)
                lines, cells, size = [], [], 0
            line = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "A cell that starts with a quotation mark must end with one, double any inside it, "
            f"and hold at most {limits.LINE_CHARACTERS:,} characters."
        )
        raise source.error(cause, line) from error
    if lines:
        yield _batch(lines, cells, width)


def _batch(lines: list[int], cells: list[str], width: int) -> pl.DataFrame:
    rows = pl.Series(cells, dtype=pl.String).reshape((len(lines), width)).arr.to_list()
    return pl.DataFrame({LINE: pl.Series(lines, dtype=pl.UInt32), "cells": rows})


def _spread(rows: pl.DataFrame, names: list[str], source: Source, dialect: TableDialect) -> pl.DataFrame:
    cells, width = pl.col("cells"), len(names)
    odd = rows.filter(cells.list.len() != width)
    odd = odd.filter((cells.list.len() < width) | cells.list.slice(width).list.join("").str.contains(r"\S"))
    if odd.height:
        line, found = odd.row(0)
        raise source.error(_wrong_width(len(found), width, dialect), line)
    return rows.select(LINE, *(cells.list.get(place).alias(name) for place, name in enumerate(names)))


def _wrong_width(found: int, width: int, dialect: TableDialect) -> str:
    separator = SEPARATOR_NAMES[dialect.separator]
    return f"Expected {counted(width, 'cell')} set apart by {separator}, and found {found}."
