"""Turns a stored value into what is easy for a person to read. Frozen judges depend on `plain_text`."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from html.parser import HTMLParser
from typing import Any

BLOCKS = {
    *("p", "div", "br", "hr", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "pre", "blockquote"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "title", "body"),
}
INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup", "code", "td", "th"}
# Text may well name a tag or hold `List<String>`, so only a closed element or a line break marks HTML.
MARKUP = re.compile(rf"</({'|'.join(BLOCKS | INLINE)})>|<br ?/?>", re.IGNORECASE)
# `html.unescape` alone would also change the `&copy=1` of an address.
ENTITY = re.compile(r"&#?\w{1,30};", re.ASCII)
# The parser's time grows with the square of the number of tags that never end.
MOST_UNENDED_TAGS = 100
AMOUNT = re.compile(r"([^\d.,]{0,4})([0-9]{1,15}(?:\.[0-9]{1,20})?)( ?[A-Z]{3}| ?[^\w\s.,]|)")
MOST_ROWS, MOST_COLUMNS = 200, 6


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.hidden = tag in ("script", "style")
        self.parts.append("\n• " if tag == "li" else "\n" if tag in BLOCKS else "")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        self.parts.append("\n" if tag in BLOCKS else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.parts.append(data)


def plain_text(value: str) -> str:
    """Returns the text of HTML, a line for each paragraph or item. Other text stays as it is."""
    if not MARKUP.search(value) or value.count("<", value.rfind(">")) > MOST_UNENDED_TAGS:
        return ENTITY.sub(lambda found: html.unescape(found[0]), value)
    parser = _TextOfHtml()
    try:
        parser.feed(value)
        parser.close()
    except (AssertionError, ValueError):
        # This is how the parser refuses a declaration such as `<![x]>`.
        return value
    lines = (" ".join(line.split()) for line in "".join(parser.parts).split("\n"))
    return "\n".join(filter(None, lines)).replace("•\n", "• ") or value


def two_decimals(price: str) -> str:
    """Writes 12.5 as 12.50. A price that would lose a digit stays, as does 1.000, which may be a thousand."""
    if not (found := AMOUNT.fullmatch(price.strip())) or re.search(r"\.\d{3}$", found[2]):
        return price
    amount = Decimal(found[2])
    # A price kept as a 32-bit float is out in its eighth digit: 19.989999771.
    exact = abs(amount - round(amount, 2)) <= amount * Decimal("1e-7")
    return f"{found[1]}{amount:.2f}{found[3]}" if exact else price


@dataclass(frozen=True)
class Table:
    """With no columns, each row is a name and its value."""

    columns: list[str]
    rows: list[list[str]]


def as_table(value: Any) -> Table | None:
    """Returns nested values as a table, or None if they aren't nested or are too many for a small one."""
    if not _is_nested(value):
        return None
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        records = [dict(_leaves(item)) for item in value]
        columns = list(dict.fromkeys(name for record in records for name in record))
        if 0 < len(columns) <= MOST_COLUMNS and len(records) <= MOST_ROWS:
            return Table(columns, [[record.get(name, "") for name in columns] for record in records])
    rows = [[name, text] for name, text in _leaves(value)]
    return Table([], rows) if 0 < len(rows) <= MOST_ROWS else None


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    )


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if _is_nested(value):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(inner, (*path, str(name)))
    elif text := ", ".join(_cell(item) for item in (value if isinstance(value, list) else [value])).strip():
        yield " / ".join(path), text


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else plain_text(str(value))
