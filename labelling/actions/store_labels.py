from dataclasses import dataclass

import polars as pl
from django.db import connection, transaction
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.utils import timezone

from core.steps import OnStep, unwatched
from labelling.actions.bulk import batches, insert_rows
from labelling.actions.queue import refresh_queue
from labelling.actions.store_pairs import with_pairs
from labelling.models.label import Ending, Label, Origin
from labelling.models.project import Project
from labelling.selectors.among import long_list

KEY = ["pair_id", "member_id"]
HISTORY = dict.fromkeys(["id", *KEY, "was"], pl.Int64) | {"origin": pl.String, "current": pl.Boolean}


@dataclass
class StoredLabels:
    new: int = 0
    changed: int = 0
    # Loaded before, and since changed by their rater or gone stale. They are not brought back.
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
        batch = _with_history(batch, earlier, rubric.pk).filter(~pl.col("stands"))
        fresh = batch.filter(~pl.col("loaded"))
        replaced = fresh["id"].drop_nulls()
        if fresh.height:
            with transaction.atomic():
                Label.objects.current().filter(pk__in=long_list(replaced)).update(
                    ended_at=now, ending=Ending.CHANGED
                )
                created = connection.ops.adapt_datetimefield_value(now)
                same = {"rubric_id": rubric.pk, "origin": Origin.FILE.value, "created_at": created}
                insert_rows(Label, fresh.select(*KEY, "grade"), **same)
                refresh_queue(project=project, pair_ids=fresh["pair_id"].unique().to_list())
        stored.new += fresh.height - len(replaced)
        stored.changed += len(replaced)
        stored.outdated += batch.height - fresh.height
    return stored


def _with_history(batch: pl.DataFrame, earlier: QuerySet[Label], rubric: int) -> pl.DataFrame:
    """Adds the current label's `id`, whether the file's grade `stands` already, and whether it was `loaded`
    before.
    """
    is_current = ExpressionWrapper(Q(ended_at=None), BooleanField())
    rows = earlier.values_list("pk", "pair", "member", "grade", "origin", is_current, "rubric")
    history = pl.DataFrame(list(rows), HISTORY | {"rubric": pl.Int64}, orient="row").filter(rubric=rubric)
    current = history.filter("current").select(*KEY, "id", "was")
    loaded = history.filter(origin=Origin.FILE.value).sort("id").unique(KEY, keep="last")
    grade = pl.col("grade")
    return (
        batch.join(current, KEY, "left", maintain_order="left")
        .join(loaded.select(*KEY, loaded="id", as_loaded="was"), KEY, "left", maintain_order="left")
        .with_columns(
            stands=pl.col("id").is_not_null() & grade.eq_missing(pl.col("was")),
            loaded=pl.col("loaded").is_not_null() & grade.eq_missing(pl.col("as_loaded")),
        )
    )
