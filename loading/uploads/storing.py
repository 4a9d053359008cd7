"""Stores the queries, documents, runs and labels that were read from files."""

import json
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet
from django.utils import timezone

from core.errors import BadInput
from core.frames import long_list
from core.steps import OnStep, unwatched
from core.wording import quoted
from labelling.annotating.models import Ending, Label, Origin
from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.bulk import atomic_if_small, batches, insert_rows, update_rows
from labelling.corpus.models import Document, Query, Ranking, Run
from labelling.corpus.runs import stage_run
from labelling.pool.pairs import with_pairs
from labelling.projects.models import Project
from labelling.queue.actions import refresh_queue
from labelling.queue.pacing import BATCH_ROWS
from labelling.rulings.models import Ruling
from loading.formats.cells import same_words
from loading.formats.json_records import cell

FIELDS = ("text", "description", "narrative", "tags")

STORED = {"document": pl.String, "id": pl.Int64, "body": pl.String}

KEY = ["pair_id", "member_id"]
HISTORY = dict.fromkeys(["id", *KEY, "was"], pl.Int64) | {"origin": pl.String, "current": pl.Boolean}


@dataclass(frozen=True)
class StoredQueries:
    new: int
    changed: int


def store_queries(*, project: Project, frame: pl.DataFrame) -> StoredQueries:
    """Stores a frame of `query, text` and any of `description, narrative, tags`.

    A blank cell keeps the stored value.
    """
    by_key = {query.key: query for query in project.queries.all()}
    keys_in_file = set(frame["query"])
    by_text = {query.text: query for key, query in by_key.items() if key not in keys_in_file}
    new, changed, renamed = [], [], []
    for row in frame.iter_rows(named=True):
        query = by_key.get(row["query"])
        # A query that is known only by its text, here or in the project, is the one with that text.
        twin = by_text.get(row["text"])
        if query is None and twin and row["text"] in (twin.key, row["query"]):
            query = by_text.pop(row["text"])
            if query.key == query.text:
                renamed.append((query, row["query"]))
        if query is None:
            new.append(
                (
                    row["query"],
                    *(row.get(name) or "" for name in FIELDS[:3]),
                    json.dumps(row.get("tags") or []),
                )
            )
        elif _update(query, row):
            changed.append(query)
    with atomic_if_small(frame.height):
        insert_rows(Query, pl.DataFrame(new, ["key", *FIELDS], orient="row"), project_id=project.pk)
        for start in range(0, len(changed), BATCH_ROWS):
            Query.objects.bulk_create(
                changed[start : start + BATCH_ROWS],
                update_conflicts=True,
                update_fields=FIELDS,
                unique_fields=["pk"],
            )
        for query, key in renamed:
            _rename(query, key)
    return StoredQueries(len(new), len({*changed, *(query for query, _ in renamed)}))


def _update(query: Query, row: dict[str, Any]) -> bool:
    changes = {name: row[name] for name in FIELDS if row.get(name) and row[name] != getattr(query, name)}
    reworded = query.text not in ("", query.key) and same_words(query.text) != same_words(row["text"])
    if reworded and query.pairs.exclude(labels=None, rulings=None, judge_labels=None).exists():
        raise BadInput(
            f"Query {quoted(query.key)} was labelled as {quoted(query.text)}, "
            f"and can't become {quoted(row['text'])}. Give the new text an id of its own."
        )
    for name, value in changes.items():
        setattr(query, name, value)
    return bool(changes)


@transaction.atomic
def _rename(query: Query, key: str) -> None:
    rankings = Ranking.objects.filter(run__project=query.project_id)
    rankings.filter(query=query.key).exclude(run__in=rankings.filter(query=key).values("run")).update(
        query=key
    )
    Query.objects.filter(pk=query.pk).update(key=key)


@dataclass
class StoredDocuments:
    new: int = 0
    changed: int = 0
    stale_labels: int = 0


def store_documents(*, project: Project, frame: pl.DataFrame, replace: bool = True) -> StoredDocuments:
    """Stores a frame of `document, fields`.

    Where a document's text changes, its labels go stale and are asked for again. Without `replace`, a
    document that is already loaded stays as it is.
    """
    stored = StoredDocuments()
    shown = {field["name"] for field in project.shown_fields}
    for batch in batches(frame.select("document", "fields").unique("document").sort("document")):
        rows = project.documents.filter(key__in=long_list(batch["document"])).values_list("key", "pk", "body")
        batch = batch.join(
            pl.DataFrame(list(rows), STORED, orient="row"), "document", "left", maintain_order="left"
        )
        new = batch.filter(pl.col("id").is_null())
        filled = batch.filter(pl.col("id").is_not_null(), pl.col("body").is_null())
        changed = batch.filter(pl.col("body") != pl.col("fields")) if replace else batch.clear()
        reworded = [
            pk for _, fields, pk, body in changed.iter_rows() if _reads_differently(body, fields, shown)
        ]
        insert_rows(Document, new.select(key="document", body="fields"), project_id=project.pk)
        if updates := pl.concat([filled, changed]).select("fields", "id").rows():
            with transaction.atomic():
                update_rows(Document, "body", updates)
                stored.stale_labels += _mark_stale(project, reworded) if reworded else 0
        stored.new += new.height + filled.height
        stored.changed += changed.height
    return stored


def _reads_differently(before: str, after: str, shown: set[str]) -> bool:
    """Returns whether a rater would see different text.

    Adding a field, or changing one that isn't shown, doesn't count.
    """
    old, new = (
        {
            name: " ".join(cell(value).split())
            for name, value in json.loads(body).items()
            if not shown or name in shown
        }
        for body in (before, after)
    )
    if both := old.keys() & new.keys():
        return any(old[name] != new[name] for name in both)
    return not set(old.values()) <= set(new.values())


def _mark_stale(project: Project, documents: list[int]) -> int:
    Document.objects.filter(pk__in=documents).update(revision=F("revision") + 1)
    ended = {"ended_at": timezone.now(), "ending": Ending.STALE}
    labels = Label.objects.current().filter(pair__document__in=documents)
    rulings = Ruling.objects.filter(ended_at=None, pair__document__in=documents)
    pairs = {*labels.values_list("pair", flat=True), *rulings.values_list("pair", flat=True)}
    stale = labels.update(**ended)
    rulings.update(**ended)
    if pairs:
        refresh_queue(project=project, pair_ids=sorted(pairs))
    return stale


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
