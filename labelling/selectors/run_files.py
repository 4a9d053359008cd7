"""Reads files of runs, and checks them against a project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from core.errors import BadInput
from labelling.formats.cells import first_repeat
from labelling.formats.limits import NAME_CHARACTERS
from labelling.formats.options import ReadOptions, quoted
from labelling.formats.runs import RunFile, read_run_file
from labelling.formats.source import NAMELESS
from labelling.models.project import Project
from labelling.selectors.keys import query_keys


@dataclass(frozen=True)
class CheckedRuns:
    files: list[RunFile]
    keys: list[dict[str, str]]
    # By name, the results with the project's ids for queries, and the file that they are from.
    runs: dict[str, tuple[pl.DataFrame, str]]

    @property
    def notes(self) -> list[str]:
        return [note for file in self.files for note in file.notes]


def check_runs(
    *, project: Project, paths: Sequence[Path], options: ReadOptions, run_name: str | None = None
) -> CheckedRuns:
    files = [read_run_file(path, options=options) for path in paths]
    if run_name is not None:
        files = [_called(run_name.strip(), files)]
    keys = [query_keys(project, file.queries, file.file) for file in files]
    runs: dict[str, tuple[pl.DataFrame, str]] = {}
    for file, renamed in zip(files, keys, strict=True):
        for name, results in file.runs.items():
            if NAMELESS.fullmatch(name) and name == file.file:
                raise BadInput("A pipe doesn't say what this run is called. Give --name NAME.", file=name)
            if name in runs:
                raise BadInput(f"{runs[name][1]} also holds a run called {quoted(name)}.", file=file.file)
            runs[name] = _with_keys(results, renamed, file.file) if renamed else results, file.file
    return CheckedRuns(files, keys, runs)


def _called(name: str, files: Sequence[RunFile]) -> RunFile:
    results = [results for file in files for results in file.runs.values()]
    if len(results) > 1:
        raise BadInput(f"There are {len(results):,} runs, so they can't be given one name.")
    if not 0 < len(name) <= NAME_CHARACTERS or not name.isprintable():
        raise BadInput(f"A run's name is one line of 1 to {NAME_CHARACTERS} characters.")
    return replace(files[0], runs={name: results[0]})


def _with_keys(results: pl.DataFrame, renamed: dict[str, str], file: str) -> pl.DataFrame:
    key = pl.col("query").replace(renamed)
    if repeat := first_repeat(
        results.select("query").unique(maintain_order=True).with_columns(key=key), ["key"]
    ):
        both = quoted(*(row["query"] for row in repeat))
        raise BadInput(
            f"The queries {both} are one query in the project, and each has its own results.", file=file
        )
    return results.with_columns(key)
