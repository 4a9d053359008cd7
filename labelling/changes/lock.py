"""Makes a project's changes take turns. The lock goes with the process or connection that holds it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout

from core.errors import Refused

WAIT_SECONDS = 30
POLL_SECONDS = 0.05
BUSY = "Another change to this project is being stored. Try again when it has ended."
# The first half of the key of PostgreSQL's lock. The project's id is the second.
_CHANGES = 0x63686E67


@contextmanager
def lock_changes(project_id: int, *, wait: bool = True) -> Iterator[None]:
    """Waits for the project's turn, and raises `Refused` if that takes too long.

    Take it before opening a transaction: on SQLite, whoever holds the lock couldn't write meanwhile.
    """
    seconds = WAIT_SECONDS if wait else 0
    if connection.vendor == "postgresql":
        with _advisory_lock(project_id, seconds):
            yield
        return
    lock = FileLock(settings.HOME / f"changes-{project_id}.lock")
    try:
        lock.acquire(timeout=0 if connection.in_atomic_block else seconds, poll_interval=POLL_SECONDS)
    except Timeout:
        raise Refused(BUSY) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _advisory_lock(project_id: int, seconds: float) -> Iterator[None]:
    def call(function: str) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [_CHANGES, project_id])
            return bool(cursor.fetchone()[0])

    ends_with_transaction = connection.in_atomic_block
    deadline = time.monotonic() + seconds
    while not call("pg_try_advisory_xact_lock" if ends_with_transaction else "pg_try_advisory_lock"):
        if time.monotonic() >= deadline:
            raise Refused(BUSY)
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        if not ends_with_transaction:
            # A connection that was lost has already given the lock up.
            with suppress(Error):
                call("pg_advisory_unlock")
