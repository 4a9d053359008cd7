"""Detects a table's separator, quoting and header from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from labelling.formats.columns import plain, unnamed

SPACES = " "
SAMPLE_ROWS = 40
TREC_LINE = re.compile(r"\s*\S+\s+([Qq]0|[\d.]+)\s+\S+\s+[-+.\w]+(\s+\S+\s+\S+)?\s*")
NUMBER = re.compile(r"[-+]?\d[\d.,]*")
QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]|"")*+"(?![^\t\r\n])')


@dataclass(frozen=True)
class TableDialect:
    separator: str
    quoting: bool = False

    def rows(self, head: str) -> list[list[str]]:
        lines = io.StringIO(head, newline=None)
        if self.quoting:
            return list(
                islice(csv.reader(lines, delimiter=self.separator, skipinitialspace=True), SAMPLE_ROWS)
            )
        separator = None if self.separator == SPACES else self.separator
        return [line.rstrip("\n").split(separator) for line in islice(lines, SAMPLE_ROWS)]


def find_dialect(head: str, suffix: str, *, spaces: bool) -> TableDialect:
    """Detects the separator and quoting.

    `spaces` allows cells separated by white space, as in TREC's runs and qrels.
    """
    lines = [line for line in islice(io.StringIO(head, newline=None), SAMPLE_ROWS) if line.strip()]
    trec_lines = sum(line.count("\t") != 2 and bool(TREC_LINE.fullmatch(line)) for line in lines)
    if spaces and suffix != ".csv" and trec_lines > len(lines) / 2:
        return TableDialect(SPACES)
    tabs = TableDialect("\t", quoting=_tabs_are_quoted(head))
    fits = {dialect: _fit(dialect, head) for dialect in (tabs, *(TableDialect(mark, True) for mark in ";,|"))}
    # Prose is full of commas, and holds a tab only where one was meant.
    best = tabs if fits[tabs][0] > 0.5 else max(fits, key=fits.__getitem__)
    is_list = suffix == ".tsv" and not spaces and fits[best][0] < 1
    if fits[best][0] >= 0.5 and not is_list:
        return best
    if suffix == ".csv":
        return best if fits[best][0] and best.separator != "|" else TableDialect(",", True)
    return TableDialect(SPACES) if spaces else tabs


def _fit(dialect: TableDialect, head: str) -> tuple[float, int]:
    """Returns the share of rows that have the commonest width above one, and that width."""
    widths = [len(row) for row in dialect.rows(head) if any(row)]
    commonest = Counter(width for width in widths if width > 1).most_common(1)
    return (commonest[0][1] / len(widths), commonest[0][0]) if commonest else (0, 0)


def _tabs_are_quoted(head: str) -> bool:
    """Returns whether a TSV file uses quoting.

    Most don't, so a quotation mark is text, but spreadsheets and dataframes do.
    """
    if '"' not in head or "\t" not in head or '"' in QUOTED_CELL.sub("", head):
        return False
    return (
        head.startswith('"')
        or any('""' in cell[1:-1] or ("," in cell and "\r\n" in head) for cell in QUOTED_CELL.findall(head))
        or _fit(TableDialect("\t", True), head) > _fit(TableDialect("\t"), head)
    )


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int | None:
    """Finds the header among the first rows. Titles may stand above it, and are narrower."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    widest, best, most_known = 0, None, 0
    for place, cells in enumerate(filled):
        known_here = sum(plain(cell) in known for cell in cells if len(cell) < 200)
        outranks_titles = len(cells) > widest or (known_here > 1 and known_here > most_known)
        if (
            known_here > most_known
            and outranks_titles
            and not _has_data(cells[: 2 if known_here > 1 else None])
        ):
            best, most_known = place, known_here
        widest = max(widest, len(cells))
    if best is not None:
        return best
    full = [place for place, cells in enumerate(filled) if len(cells) == widest > 1]
    if len(full) > 1 and not _has_data(filled[full[0]]) and all(_has_data(filled[p]) for p in full[1:]):
        return full[0]
    return None


def _has_data(cells: Sequence[str]) -> bool:
    return bool(re.search(r"\d", cells[0])) or any(NUMBER.fullmatch(cell) for cell in cells)


def column_names(header: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = " ".join(cell.lstrip("#").split()) or unnamed(position)
        while name in names:
            seen[name] += 1
            name = f"{name} (again {seen[name]})"
        names.append(name)
    return names
