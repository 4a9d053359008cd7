"""Chooses which of a document's fields are shown, and how. People and judges see the same ones."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

KINDS = ("title", "text", "image", "link", "price")
USUAL_NAMES = {
    "title": {"title", "name", "headline"},
    "image": {"image", "image_url", "image_link", "img", "thumb", "thumbnail", "photo", "picture"},
    "link": {"url", "link", "href"},
    "price": {"price"},
}


@dataclass(frozen=True)
class ShownField:
    name: str
    kind: str
    value: str

    @property
    def is_words(self) -> bool:
        return self.kind not in ("image", "link")


def usual_kind(name: str) -> str:
    """Guesses a field's kind from its whole name, ignoring a unit in brackets.

    “Product link” and “Price (£)” are both recognised.
    """
    spelling = "_".join(re.findall(r"[^\W_]+", name.partition("(")[0].lower()))
    spellings = {spelling, spelling.removeprefix("product_")}
    return next((kind for kind, names in USUAL_NAMES.items() if spellings & names), "text")


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def shown_fields(chosen: Sequence[Mapping[str, str]], fields: Mapping[str, Any]) -> list[ShownField]:
    """Returns the fields of a document that raters see.

    `chosen` is the project's `shown_fields`. An image or link that is no web address is shown as text.
    """
    shown = []
    for field in chosen or [{"name": name, "kind": usual_kind(name)} for name in fields]:
        value, kind = as_text(fields.get(field["name"])), field["kind"]
        if kind in ("image", "link") and not value.lower().startswith(("http://", "https://")):
            kind = "text"
        if value.strip():
            shown.append(ShownField(field["name"], kind, value))
    return shown


def heading(chosen: Sequence[Mapping[str, str]], fields: Mapping[str, Any]) -> str:
    """Returns the document's title, or else its first text."""
    shown = shown_fields(chosen, fields)
    return next((field.value for kind in ("title", "text") for field in shown if field.kind == kind), "")
