"""Adds, replaces and removes runs as part of a change. No run's results are ever deleted."""

import datetime as dt
from typing import Any

import orjson
import polars as pl
from django.utils import timezone

from labelling.changes.recording import Draft
from labelling.corpus.bulk import insert_rows
from labelling.corpus.frames import run_frame
from labelling.corpus.models import Ranking, Run, RunState


def stage_run(
    draft: Draft, *, name: str, frame: pl.DataFrame, source: dict[str, Any], date: dt.date | None = None
) -> Run:
    """Stages a frame of `query, document, rank` as a run of the system `name`, dated today unless told.

    It becomes the system's current run, unless that has a later date.
    """
    earlier = draft.project.runs.filter(name=name).first()
    rankings = frame.group_by("query", maintain_order=True).agg(pl.col("document").sort_by("rank"))
    lists = pl.Series([orjson.dumps(ids.to_list()).decode() for ids in rankings["document"]], dtype=pl.String)
    run = Run.objects.create(
        project=draft.project,
        name=name,
        source=source,
        date=date or timezone.localdate(),
        revision=draft.project.revision,
        query_count=rankings.height,
        result_count=frame.height,
        state=RunState.STAGED,
        first_id=(earlier.first_id or earlier.pk) if earlier else None,
    )
    insert_rows(Ranking, rankings.select("query", documents=lists), run_id=run.pk)
    draft.details.setdefault("runs", {})[name] = {"before": earlier and earlier.pk, "after": run.pk}
    if earlier and run.date < earlier.date:
        draft.on_publish(lambda: _swap(run.pk, None, RunState.REPLACED))
    else:
        draft.on_publish(lambda: _swap(earlier.pk if earlier else None, run.pk, RunState.REPLACED))
    return run


def stage_run_removal(draft: Draft, run: Run) -> None:
    draft.details.setdefault("runs", {})[run.name] = {"before": run.pk, "after": None}
    draft.on_publish(lambda: _swap(run.pk, None, RunState.REMOVED))


def undo_runs(draft: Draft) -> None:
    def publish() -> None:
        for ids in draft.details.get("runs", {}).values():
            _swap(ids["after"], ids["before"], RunState.REMOVED)

    draft.on_publish(publish)


def _swap(outgoing: int | None, incoming: int | None, state: RunState) -> None:
    Run.with_earlier.filter(pk__in=[outgoing]).update(state=state)
    Run.with_earlier.filter(pk__in=[incoming]).update(state=RunState.CURRENT)


def has_results(run: Run, frame: pl.DataFrame) -> bool:
    """Returns whether the run is already stored with exactly these results."""
    if run.result_count != frame.height:
        return False
    return run_frame(run).sort("query", "rank").equals(frame.sort("query", "rank"))
