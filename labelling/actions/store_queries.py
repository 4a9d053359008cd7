import json
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import transaction

from core.errors import BadInput
from labelling.actions.bulk import atomic_if_small, insert_rows
from labelling.actions.pacing import BATCH_ROWS
from labelling.formats.cells import same_words
from labelling.formats.options import quoted
from labelling.models.project import Project
from labelling.models.query import Query
from labelling.models.run import Ranking

FIELDS = ("text", "description", "narrative", "tags")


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
