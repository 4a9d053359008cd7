"""Stores a run that is already in memory."""

import datetime as dt
from typing import Any

import polars as pl

from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.models import Run
from labelling.corpus.runs import stage_run
from labelling.projects.models import Project


def store_run(
    *, project: Project, name: str, frame: pl.DataFrame, source: dict[str, Any], date: dt.date | None = None
) -> Run:
    """Stores a frame of `query, document, rank` as a run, in a change of its own."""
    with record_change(project=project, kind=ChangeKind.RUNS) as draft:
        stage_run(draft, name=name, frame=frame, source=source, date=date)
        draft.publish(f"Stored the run {name}.")
    return project.runs.get(name=name)
