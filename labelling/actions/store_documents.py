import json
from dataclasses import dataclass

import polars as pl
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from labelling.actions.bulk import batches, insert_rows, update_rows
from labelling.actions.queue import refresh_queue
from labelling.formats.json_records import cell
from labelling.models.document import Document
from labelling.models.label import Ending, Label
from labelling.models.project import Project
from labelling.models.ruling import Ruling
from labelling.selectors.among import long_list

STORED = {"document": pl.String, "id": pl.Int64, "body": pl.String}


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
