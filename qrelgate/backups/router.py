"""Sends a data migration's queries to the backup that is being migrated, and not to the live database."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_migrating: ContextVar[str | None] = ContextVar("migrating", default=None)


@contextmanager
def queries_go_to(alias: str) -> Iterator[None]:
    token = _migrating.set(alias)
    try:
        yield
    finally:
        _migrating.reset(token)


class BackupRouter:
    def db_for_read(self, model: type, **hints: Any) -> str | None:
        return _migrating.get()

    db_for_write = db_for_read
