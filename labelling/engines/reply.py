"""Reads the results from an engine's reply.

Anything but a whole, clear list is a failure, never an empty list.
"""

from typing import Any, NamedTuple

import jmespath
import orjson

from labelling.engines.settings import EngineSettings
from labelling.formats.limits import ID_CHARACTERS, LINE_CHARACTERS

SHORTEST_VECTOR = 64


class QueryFailed(Exception):
    pass


class RetryableFailure(QueryFailed):
    """A failure that is worth another try."""


class Hit(NamedTuple):
    document: str
    # The text of a JSON object, or None where the engine gave no fields.
    fields: str | None


def read_reply(content: bytes, settings: EngineSettings, depth: int) -> list[Hit]:
    try:
        reply = orjson.loads(content)
        if settings.partial_path and jmespath.search(settings.partial_path, reply):
            raise RetryableFailure(
                "The engine said that its results were partial: it timed out, or a shard failed."
            )
        results = jmespath.search(settings.results_path, reply)
        if not isinstance(results, list):
            raise QueryFailed(f"The reply has no list at {settings.results_path}.")
        hits = [_hit(result, settings) for result in results[:depth]]
    except orjson.JSONDecodeError:
        raise QueryFailed("The reply is not JSON.") from None
    except (jmespath.exceptions.JMESPathError, TypeError):
        raise QueryFailed("The reply doesn't have the shape that the engine's paths expect.") from None
    seen = set()
    for hit in hits:
        if hit.document in seen:
            raise QueryFailed(f"The document {hit.document!r} comes twice in the results.")
        seen.add(hit.document)
    return hits


def _hit(result: Any, settings: EngineSettings) -> Hit:
    found = jmespath.search(settings.id_path, result)
    document = str(found).strip() if type(found) in (str, int) else ""
    if not 0 < len(document) <= ID_CHARACTERS or "\0" in document:
        raise QueryFailed(f"A result has no id at {settings.id_path}: text or a whole number was expected.")
    fields = jmespath.search(settings.fields_path, result)
    fields = _kept(fields, settings) if isinstance(fields, dict) else {}
    text = orjson.dumps(fields).decode()
    if len(text) > LINE_CHARACTERS:
        raise QueryFailed(f"The document {document!r} is over the limit of {LINE_CHARACTERS:,} characters.")
    return Hit(document, text if fields else None)


def _kept(fields: dict[str, Any], settings: EngineSettings) -> dict[str, Any]:
    if settings.keep:
        return {name: fields[name] for name in settings.keep if name in fields}
    # A score or a version would give the ranking away, and make labels stale at every fetch.
    dropped = {"id", settings.id_path, *(["score"] if settings.fields_path == "@" else [])}
    return {
        name: value
        for name, value in fields.items()
        if name not in dropped and not name.startswith("_") and not _is_vector(value)
    }


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= SHORTEST_VECTOR and isinstance(value[0], int | float)
