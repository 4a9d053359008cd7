"""Builds a project, times it, and prints the tables. Django is bound to one data folder a process."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.everything.commands import time_commands
from benchmarks.everything.timing import Timing
from core.cli.database import open_database
from tests.support.full_project.commands import unused
from tests.support.full_project.names import PROJECT


def _open(home: Path) -> None:
    os.environ["QRELGATE_HOME"] = str(home)
    open_database()


def _build(size: tuple[int, ...]) -> None:
    from django.db import connection

    from tests.support.full_project.build import build_project
    from tests.support.full_project.data import Size

    build_project(PROJECT, Size(*size))
    connection.close()


def _visit(only: str) -> list[Timing]:
    from benchmarks.everything.visits import time_requests

    return list(time_requests(only))


def _in_a_new_process(home: Path, work: Callable[[Any], Any], given: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn"), _open, (home,)) as process:
        return process.submit(work, given).result()


def build(kept: Path, size: tuple[int, ...]) -> Path:
    built = kept / str(size[0])
    if not built.exists():
        with TemporaryDirectory(dir=kept) as scratch:
            _in_a_new_process(Path(scratch, "home"), _build, size)
            Path(scratch, "home").rename(built)
    return built


def measure(built: Path, only: str) -> tuple[list[Timing], list[Timing]]:
    with TemporaryDirectory(dir=built.parent) as scratch:
        home = shutil.copytree(built, Path(scratch, "home"))
        return _in_a_new_process(home, _visit, only), list(time_commands(home, only))


def _worst_first(small: list[Timing], large: list[Timing]) -> list[tuple[Timing, Timing]]:
    timed = [(a, b) for a, b in zip(small, large, strict=True) if not a.fault and not b.fault]
    return sorted(timed, key=lambda both: -both[1].seconds)


def report(small: tuple[list[Timing], ...], large: tuple[list[Timing], ...]) -> None:
    print("| Request | Small ms | Large ms | Its CPU ms | Again ms | Queries |\n" + "|---" * 6 + "|")
    for a, b in _worst_first(small[0], large[0]):
        times = " | ".join(f"{1000 * t:,.0f}" if t else "" for t in (a.seconds, b.seconds, b.cpu, b.again))
        print(f"| `{a.title}` | {times} | {a.queries} → {b.queries} |")
    print("\n| Command | Small s | Large s | Its CPU s | MB |\n" + "|---" * 5 + "|")
    for a, b in _worst_first(small[1], large[1]):
        times = f"{a.seconds:.2f} | {b.seconds:.2f} | {b.cpu:.2f}"
        print(f"| `{a.title}` | {times} | {a.megabytes} → {b.megabytes} |")
    faults = {timing.title: timing.fault for part in (*small, *large) for timing in part if timing.fault}
    faults |= dict.fromkeys(unused(), "It has no line in commands.py.")
    print("\n| Not timed, because | Which |\n|---|---|")
    for why in dict.fromkeys(faults.values()):
        print(f"| {why} | {', '.join(f'`{title}`' for title in faults if faults[title] == why)} |")
