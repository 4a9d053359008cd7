"""Keeps the earlier texts of documents and queries, and which of them read differently from today's.

A project's revision goes up with each change to a text or to the shown fields, and a grade records the
revision that its rater saw. So only the texts that were ever edited are visited.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import orjson
import polars as pl
from django.db import transaction
from django.db.models import F

from core.frames import long_list
from core.wording import quoted
from labelling.annotating.models import Label, LabelQuerySet
from labelling.corpus.bulk import insert_rows, update_rows
from labelling.corpus.history import (
    QUERY_FIELDS,
    QUERY_RULES,
    Decision,
    Difference,
    FieldRules,
    PastText,
    differences,
)
from labelling.corpus.models import Document, EarlierText, OutdatedText, Query
from labelling.gold.models import Gold
from labelling.projects.models import Project
from labelling.queue.actions import refresh_queue
from labelling.queue.pacing import BATCH_ROWS
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling

Part = Literal["document", "query"]
# The text before and after, each as a JSON object, by the id of the document or query.
Edits = Mapping[int, tuple[str, str]]


@dataclass
class LabelsLost:
    """How many of people's labels stop counting, and how many of those each field accounts for."""

    count: int = 0
    by_field: Counter[str] = field(default_factory=Counter)
    # How many count again, because the text that they were given on is back.
    back: int = 0

    @property
    def notes(self) -> list[str]:
        back = [f"Labels that count again, as their text is back: {self.back:,}."] if self.back else []
        if not self.count:
            return back
        fields = quoted(*(name for name, _ in self.by_field.most_common()))
        return [
            f"Labels that stop counting until the text that they were given on is back: {self.count:,}. "
            f"The fields that changed: {fields}.",
            *back,
        ]

    def add(self, other: "LabelsLost") -> None:
        self.count += other.count
        self.by_field += other.by_field
        self.back += other.back


def current_revision(project: Project) -> int:
    """Returns the revision to record on a grade that is given now."""
    return Project.objects.values_list("revision", flat=True).get(pk=project.pk)


def next_revision(project: Project) -> int:
    """Starts a revision. Call it in the transaction that makes the change."""
    Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)
    return current_revision(project)


def field_rules(project: Project) -> FieldRules:
    columns = ("shown_fields", "earlier_shown_fields", "bears_on_relevance")
    return FieldRules(*Project.objects.values_list(*columns).get(pk=project.pk))


def query_body(*texts: str) -> str:
    """Returns a query's `QUERY_FIELDS` as a JSON object, without those that are blank."""
    return orjson.dumps({name: text for name, text in zip(QUERY_FIELDS, texts, strict=True) if text}).decode()


def labels_lost_by(project: Project, part: Part, edits: Edits, decision: Decision) -> LabelsLost:
    """Counts the labels that these edits would stop counting, and stores nothing."""
    labelled = Label.objects.filter(**{f"pair__{part}__in": _ids(edits)})
    ids = set(labelled.values_list(f"pair__{part}", flat=True).distinct())
    past, revision = _past_texts(part, ids), current_revision(project) + 1
    for pk in ids:
        since = past[pk][-1].until if past[pk] else 0
        past[pk].append(PastText(since, revision, orjson.loads(edits[pk][0]), decision))
    found = _differences(project, part, past, {pk: edits[pk][1] for pk in ids})
    lost = _labels_within(part, found)
    lost.back = _labels_back(project, part, found)
    return lost


@transaction.atomic
def edit_texts(project: Project, part: Part, edits: Edits, decision: Decision) -> tuple[int, LabelsLost]:
    """Stores new texts as one revision, and keeps the earlier ones. Returns that revision and its cost."""
    revision, past = next_revision(project), _past_texts(part, edits)
    rows = [(pk, past[pk][-1].until if past[pk] else 0, before) for pk, (before, _) in edits.items()]
    earlier = pl.DataFrame(rows, [f"{part}_id", "since", "body"], orient="row")
    insert_rows(EarlierText, earlier, project_id=project.pk, until=revision, decision=decision.value)
    if part == "document":
        update_rows(Document, "body", [(after, pk) for pk, (_, after) in edits.items()])
    else:
        texts = {pk: orjson.loads(after) for pk, (_, after) in edits.items()}
        for name in QUERY_FIELDS:
            update_rows(Query, name, [(text.get(name, ""), pk) for pk, text in texts.items()])
    return revision, _review(project, part, list(edits))


@transaction.atomic
def restore_texts(project: Project, revisions: Iterable[int]) -> LabelsLost:
    """Undoes revisions, by putting back the texts that they replaced. Grades of those texts count again."""
    replaced = project.earlier_texts.filter(until__in=list(revisions))
    replaced.update(decision=Decision.NONE)
    lost = LabelsLost()
    for part in ("document", "query"):
        rows = replaced.exclude(**{part: None}).order_by("-until").values_list(part, "pk")
        oldest = list(dict(rows).values())
        for start in range(0, len(oldest), BATCH_ROWS):
            batch = EarlierText.objects.filter(pk__in=_ids(oldest[start : start + BATCH_ROWS]))
            bodies = dict(batch.values_list(part, "body"))
            edits = {pk: (today, bodies[pk]) for pk, today in _todays_texts(part, bodies).items()}
            lost.add(edit_texts(project, part, edits, Decision.NONE)[1])
    return lost


def review_documents(project: Project) -> LabelsLost:
    """Compares every edited document with its earlier texts again, after a change to the field settings."""
    edited = project.earlier_texts.filter(query=None).values_list("document", flat=True)
    ids, lost = sorted(set(edited)), LabelsLost()
    for start in range(0, len(ids), BATCH_ROWS):
        lost.add(_review(project, "document", ids[start : start + BATCH_ROWS]))
    return lost


def _review(project: Project, part: Part, ids: Sequence[int]) -> LabelsLost:
    """Brings `OutdatedText` and the queue up to date for these documents or queries."""
    found = _differences(project, part, _past_texts(part, ids), _todays_texts(part, ids))
    now = {(pk, d.since, d.until, d.for_people) for pk, listed in found.items() for d in listed}
    stored = OutdatedText.objects.filter(**{f"{part}__in": _ids(ids)})
    changed = {row[0] for row in now ^ set(stored.values_list(part, "since", "until", "for_people"))}
    if not changed:
        return LabelsLost()
    lost = _labels_within(part, {pk: found[pk] for pk in changed})
    OutdatedText.objects.filter(**{f"{part}__in": _ids(changed)}).delete()
    rows = sorted(row for row in now if row[0] in changed)
    insert_rows(
        OutdatedText, pl.DataFrame(rows, [f"{part}_id", "since", "until", "for_people"], orient="row")
    )
    answered = {
        pair
        for model in (Label, Ruling, Gold)
        for pair in model.objects.filter(**{f"pair__{part}__in": _ids(changed)}).values_list(
            "pair", flat=True
        )
    }
    if answered:
        refresh_queue(project=project, pair_ids=answered)
    return lost


def _differences(
    project: Project, part: Part, past: Mapping[int, list[PastText]], today: Mapping[int, str]
) -> dict[int, list[Difference]]:
    rules = field_rules(project) if part == "document" else QUERY_RULES
    return {
        pk: list(differences(past[pk], orjson.loads(body), rules, is_query=part == "query"))
        for pk, body in today.items()
    }


def _labels_within(part: Part, found: Mapping[int, list[Difference]]) -> LabelsLost:
    """Counts the labels that count now, and were given at one of these revisions."""
    ids = [pk for pk, listed in found.items() if any(difference.for_people for difference in listed)]
    labels = Label.objects.counting().filter(**{f"pair__{part}__in": _ids(ids)})
    lost = LabelsLost()
    for pk, revision in labels.values_list(f"pair__{part}", "revision"):
        for difference in found[pk]:
            if difference.for_people and difference.since <= revision < difference.until:
                lost.count += 1
                lost.by_field.update(difference.fields)
    return lost


def _labels_back(project: Project, part: Part, found: Mapping[int, list[Difference]]) -> int:
    """Counts the raters' pairs that will have a label again once only these revisions read differently."""

    def unaffected(labels: LabelQuerySet) -> set[tuple[int, int]]:
        rows = labels.values_list(f"pair__{part}", "revision", "pair", "member")
        return {
            (pair, member)
            for pk, revision, pair, member in rows
            if not any(d.for_people and d.since <= revision < d.until for d in found[pk])
        }

    labels = Label.objects.current().graded().filter(**{f"pair__{part}__in": _ids(found)})
    back = unaffected(labels.under_rubrics(rubrics_in_force(project)).outdated_only_by(part))
    return len(back - unaffected(labels.counting())) if back else 0


def _past_texts(part: Part, ids: Iterable[int]) -> dict[int, list[PastText]]:
    past = defaultdict(list)
    rows = EarlierText.objects.filter(**{f"{part}__in": _ids(ids)}).order_by("until")
    for pk, since, until, body, decision in rows.values_list(part, "since", "until", "body", "decision"):
        past[pk].append(PastText(since, until, None if body is None else orjson.loads(body), decision))
    return past


def _todays_texts(part: Part, ids: Iterable[int]) -> dict[int, str]:
    if part == "document":
        documents = Document.objects.filter(pk__in=_ids(ids)).values_list("pk", "body")
        return {pk: body or "{}" for pk, body in documents}
    queries = Query.objects.filter(pk__in=_ids(ids)).values_list("pk", *QUERY_FIELDS)
    return {pk: query_body(*texts) for pk, *texts in queries}


def _ids(ids: Iterable[int]) -> object:
    return long_list(pl.Series(list(ids), dtype=pl.Int64))
