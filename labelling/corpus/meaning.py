"""Tells a change in what a text means from one in how it is written. It uses no database."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

from labelling.corpus.display import as_text

NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*"
# A sign or point that opens a number is part of it. Any other mark is a token of its own.
TOKEN = re.compile(rf"(?<![\w.])-?\.\d+|(?:(?<![\w.])-)?(?:{NUMBER})|[^\W\d_]+|\S")
# Marks that only divide or quote words. Others carry meaning, as in C++, 50% and 12".
PUNCTUATION = frozenset(".,;:!?…-‐–—_|·•()[]{}«»。、")
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
DECIMAL = re.compile(r"-?[\d,]*\.\d+")

# A field whose name ends in one of these, or in one and a qualifier, holds a price, stock, date or link.
INCIDENTAL_WORD = re.compile(
    "prices?|pricing|cost|msrp|rrp|discount|currency|(in)?stock|inventory|qty|availability|available"
    "|date|datetime|timestamp|created|updated|modified|published"
    "|urls?|uri|links?|href|permalink|images?|img|thumb|thumbnail|photos?|pictures?"
)
QUALIFIER = re.compile(
    "at|on|time|count|level|status|quantity|left|hand|min|max|amount|value|net|gross|incl?|excl?|ex|vat|tax"
    "|usd|eur|gbp|chf|cad|aud|jpy|cents|added|src|small|medium|large"
)
WEB_ADDRESSES = re.compile(r"(?:https?://\S+\s*)+", re.IGNORECASE)
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")
MONEY = re.compile(r"[$€£¥]\s?\d[\d.,]*|\d[\d.,]*\s?[$€£¥]")


def meaning_of(value: Any) -> tuple[str, ...]:
    """Returns a text's words, without case, spacing, punctuation or the zeros that end a decimal."""
    text = unicodedata.normalize("NFKC", as_text(value)).casefold().translate(PLAIN_QUOTES)
    return tuple(
        _plain_number(token)
        for token in TOKEN.findall(text)
        if token not in PUNCTUATION and unicodedata.category(token[0]) != "Cf"
    )


def _plain_number(token: str) -> str:
    return (token.rstrip("0").removesuffix(".") if DECIMAL.fullmatch(token) else token).replace(",", "")


def reads_the_same(one: Any, other: Any) -> bool:
    return as_text(one) == as_text(other) or meaning_of(one) == meaning_of(other)


def usually_bears_on_relevance(name: str, kind: str, value: Any = "") -> bool:
    """Returns False for a price, a stock count, a date, a link or an image, by its kind, name or value."""
    if kind != "text":
        return kind == "title"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.partition("(")[0])
    words = re.findall(r"[^\W\d_]+", spaced.lower())
    named = [word for word in words if not QUALIFIER.fullmatch(word)]
    if INCIDENTAL_WORD.fullmatch(named[-1]) if named else "quantity" in words:
        return False
    text = as_text(value).strip()
    return not any(pattern.fullmatch(text) for pattern in (WEB_ADDRESSES, ISO_DATE, MONEY))


def changed_fields(seen: Collection[str], then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """Returns those of the `seen` fields that now say something else or are gone.

    A field whose words are now under a new name hasn't changed.
    """
    added = [value for name, value in now.items() if name not in then]
    return [
        name
        for name in seen
        if not any(reads_the_same(then[name], value) for value in ([now[name]] if name in now else added))
    ]
