"""The queue's lock and its SQL. Building a query with the ORM takes ten times as long as running it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import time
from typing import Any

from django.db import connection, transaction

TAKE_TURN = """
    INSERT INTO labelling_queue (project_id) VALUES (%(project)s)
    ON CONFLICT (project_id) DO UPDATE SET turn = labelling_queue.turn + 1
    RETURNING turn + 1, overlap, reservation_minutes, check_every
"""
NEWEST_RUBRIC = """
    SELECT id, version FROM labelling_rubric WHERE project_id = %(project)s ORDER BY version DESC LIMIT 1
"""


def run(sql: str, **values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.description else []


def listed(ids: Iterable[int]) -> str:
    """For `IN`, written out because SQLite limits the number of parameters."""
    return f"({','.join(str(int(pk)) for pk in ids) or 'NULL'})"


def newest_rubric(project_id: int) -> tuple[int, int]:
    """Its key and its version."""
    return run(NEWEST_RUBRIC, project=project_id)[0]


@dataclass(frozen=True)
class LockedQueue:
    project: int
    version: int
    overlap: int
    reservation_minutes: int
    check_every: int
    rubric: int
    rubric_version: int

    def run(self, sql: str, **values: Any) -> list[tuple[Any, ...]]:
        """The statement may name this turn's fields as parameters."""
        return run(sql, **{**vars(self), **values})

    @property
    def held_until(self) -> float:
        return time() + 60 * self.reservation_minutes


@contextmanager
def lock_queue(project_id: int) -> Iterator[LockedQueue]:
    """A transaction in which nobody else changes the project's queue."""
    with transaction.atomic():
        [queue] = run(TAKE_TURN, project=project_id)
        yield LockedQueue(project_id, *(queue + newest_rubric(project_id)))
