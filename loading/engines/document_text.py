"""Picks the fields of an engine's result that are the document's text."""

import re
from typing import Any

from loading.engines.settings import EngineSettings

SHORTEST_VECTOR = 64
FEWEST_TOKEN_WEIGHTS = 20
VECTOR_NAME = re.compile(r"embedding|vector|tokens|sparse|predicted_value", re.IGNORECASE)
# Azure's and Elasticsearch's scores, which would give the ranking away.
SCORE_NAME = re.compile(r"@search\.|_score$")


def document_fields(fields: dict[str, Any], settings: EngineSettings) -> dict[str, Any]:
    """Returns the fields to store: those that the lead keeps, or else all but the engine's own."""
    if settings.keep:
        names = [name for name in settings.keep if name in fields]
    else:
        dropped = {"id", settings.id_path, *(["score"] if settings.fields_path == "@" else [])}
        names = [name for name in fields if name not in dropped and not name.startswith(("_", "@", "$"))]
    return _without_vectors({name: fields[name] for name in names})


def _without_vectors(fields: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for name, value in fields.items():
        if not SCORE_NAME.match(name) and not _is_vector(name, value):
            rest = _rest_of(name, value)
            # A container that held nothing but vectors goes with them.
            if rest or rest == value:
                kept[name] = rest
    return {} if kept.keys() == {"model_id"} != fields.keys() else kept


def _rest_of(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return _without_vectors(value)
    if isinstance(value, list):
        items = [(item, _rest_of(name, item)) for item in value if not _is_vector(name, item)]
        return [rest for item, rest in items if rest or rest == item]
    return value


def _is_vector(name: str, value: Any) -> bool:
    """A dense vector is a long list of numbers, and a sparse one maps many tokens to their weights."""
    if isinstance(value, list):
        numbers, least = value, SHORTEST_VECTOR
    elif isinstance(value, dict):
        numbers, least = list(value.values()), FEWEST_TOKEN_WEIGHTS
    else:
        return False
    if len(numbers) < (1 if VECTOR_NAME.search(name) else least):
        return False
    return all(type(number) in (int, float) for number in numbers[:least])
