"""Finds the line numbers of the objects in a JSON file, which the parser doesn't keep."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from labelling.formats.lines import numbered_lines

NOT_BRACES = r'(?:"(?:[^"\\]|\\.)*"?|[^{}"])+'


class Placed(dict[str, Any]):
    __slots__ = ("line",)
    line: int | None


def line_of(value: object) -> int | None:
    return value.line if isinstance(value, Placed) else None


def object_lines(blocks: Iterable[tuple[int, str]]) -> Iterator[int | None]:
    """Finds the line that each object starts on.

    They come in the order in which the objects end, as a parser meets them. Of several that start on one line
    only the first has it: ids say more of where the others are.
    """
    starts: list[int | None] = []
    line: int | None
    for line, braces in (row for block in blocks for row in _braces(*block)):
        for brace in braces:
            if brace == "{":
                starts.append(line)
                line = None
            else:
                yield starts.pop()


def _braces(first_line: int, block: str) -> Iterator[tuple[int, str]]:
    lines = numbered_lines(first_line, block).filter(pl.col("line").str.contains("[{}]"))
    return lines.with_columns(pl.col("line").str.replace_all(NOT_BRACES, "")).iter_rows()
