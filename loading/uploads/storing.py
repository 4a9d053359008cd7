"""Stores the runs and labels that were read from files."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.utils import timezone

from core.frames import frame_of, long_list
from core.steps import OnStep, unwatched
from labelling.annotating.models import Ending, Label, LabelQuerySet, Origin
from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.bulk import batches, insert_rows
from labelling.corpus.models import Run
from labelling.corpus.revisions import current_revision
from labelling.corpus.runs import stage_run
from labelling.pool.pairs import with_pairs
from labelling.projects.models import Project
from labelling.queue.actions import refresh_queue

KEY = ["pair_id", "member_id"]


def store_run(*, project: Project, name: str, frame: pl.DataFrame, source: dict[str, Any]) -> Run:
    """Stores a frame of `query, document, rank` as a run, in a change of its own."""
    with record_change(project=project, kind=ChangeKind.RUNS) as draft:
        stage_run(draft, name=name, frame=frame, source=source)
        draft.publish(f"Stored the run {name}.")
    return project.runs.get(name=name)


@dataclass
class StoredLabels:
    new: int = 0
    changed: int = 0
    # Loaded before, and since changed by their rater or given on other text. They are not brought back.
    outdated: int = 0


def store_labels(*, project: Project, frame: pl.DataFrame, on_step: OnStep = unwatched) -> StoredLabels:
    """Stores people's `rater, query, document, grade` under the newest rubric version.

    A missing grade means "can't tell".
    """
    members = {
        name: project.members.get_or_create(name=name)[0].pk for name in frame["rater"].unique().sort()
    }
    member = pl.col("rater").replace_strict(members, return_dtype=pl.Int64)
    labels = with_pairs(project, frame.select("query", "document", "grade", member_id=member), on_step).sort(
        KEY
    )
    rubric, stored, done = project.rubric, StoredLabels(), 0
    for batch in batches(labels.select(*KEY, "grade")):
        on_step("Storing the labels", done, labels.height)
        done += batch.height
        now = timezone.now()
        earlier = Label.objects.filter(pair__in=long_list(batch["pair_id"].unique()))
        batch = _with_history(batch, earlier).filter(~pl.col("stands"))
        fresh = batch.filter(~pl.col("loaded"))
        replaced = fresh["id"].drop_nulls()
        if fresh.height:
            with transaction.atomic():
                Label.objects.current().filter(pk__in=long_list(replaced)).update(
                    ended_at=now, ending=Ending.CHANGED
                )
                created = connection.ops.adapt_datetimefield_value(now)
                same = {"rubric_id": rubric.pk, "origin": Origin.FILE.value, "created_at": created}
                same["revision"] = current_revision(project)
                insert_rows(Label, fresh.select(*KEY, "grade"), **same)
                refresh_queue(project=project, pair_ids=fresh["pair_id"].unique().to_list())
        stored.new += fresh.height - len(replaced)
        stored.changed += len(replaced)
        stored.outdated += batch.height - fresh.height
    return stored


def _with_history(batch: pl.DataFrame, earlier: LabelQuerySet) -> pl.DataFrame:
    """Adds the `id` of the label that stands, whether the file's grade `stands` already, and whether it was
    `loaded` before, under today's rubric or for another text.
    """
    columns = {"id": "pk", "pair_id": "pair", "member_id": "member", "was": "grade"}

    def read(labels: LabelQuerySet) -> pl.DataFrame:
        return frame_of(labels, **{name: (lookup, pl.Int64) for name, lookup in columns.items()})

    current, files = read(earlier.standing()), earlier.filter(origin=Origin.FILE)
    loaded = pl.concat([read(files.still_apply()), read(files.on_other_text())])
    loaded = loaded.sort("id").unique(KEY, keep="last")
    grade = pl.col("grade")
    return (
        batch.join(current, KEY, "left", maintain_order="left")
        .join(loaded.select(*KEY, loaded="id", as_loaded="was"), KEY, "left", maintain_order="left")
        .with_columns(
            stands=pl.col("id").is_not_null() & grade.eq_missing(pl.col("was")),
            loaded=pl.col("loaded").is_not_null() & grade.eq_missing(pl.col("as_loaded")),
        )
    )
