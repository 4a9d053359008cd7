"""What a cache of answers must offer, and the digest that its keys are made from."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any, Protocol, TypeVar

from llm.replies import Answer

T = TypeVar("T")


class Cache(Protocol[T]):
    """Answers by key. Each feature stores them in its own table, and chooses which failures to keep."""

    def get(self, keys: Sequence[str]) -> Mapping[str, Answer[T]]: ...

    def put(self, answers: Mapping[str, Answer[T]]) -> None: ...


def digest_of(parts: Mapping[str, Any]) -> str:
    """The SHA-256 of all that a judge's answers depend on. Freezes and certificates hold it."""
    return sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
