"""Progress on stderr: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import click

from core.steps import OnStep

SECONDS_BETWEEN_LOG_LINES = 10


def progress_bar() -> AbstractContextManager[OnStep]:
    return _live_bar() if sys.stderr and sys.stderr.isatty() else nullcontext(_log_lines())


@contextmanager
def counting_bar() -> Iterator[OnStep]:
    """The same, with the amounts after the words."""
    with progress_bar() as show:

        def count(step: str, done: int, total: int) -> None:
            amounts = f" · {done:,} of {total:,}" if total else f" · {done:,}" * bool(done)
            show(step + amounts, done, total)

        yield count


@contextmanager
def asking_bar() -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as show:

        def count(done: int, total: int) -> None:
            show(f"Asking the judge · {done:,} of {total:,} answers", done, total)

        yield count


@contextmanager
def _live_bar() -> Iterator[OnStep]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.table import Column

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    words = TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold"))
    with Progress(BarColumn(20), words, console=console, transient=True) as bar:
        bar.add_task("", total=None)
        (row,) = bar.tasks

        def show(line: str, done: int, total: int) -> None:
            # `update` would keep the total of the step before.
            row.total = total or None
            bar.update(row.id, description=line, completed=done)

        yield show


def _log_lines() -> OnStep:
    logged = time.monotonic()

    def show(line: str, done: int, total: int) -> None:
        nonlocal logged
        if time.monotonic() > logged + SECONDS_BETWEEN_LOG_LINES:
            click.echo(line, err=True)
            logged = time.monotonic()

    return show
