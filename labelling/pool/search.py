"""Searches a project's pairs a few queries at a time, so that no request reads a million of them."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from labelling.annotating.models import Comment, Label
from labelling.corpus.counting import AnswerQuerySet
from labelling.corpus.display import as_text
from labelling.corpus.models import Document, Query
from labelling.pool.models import Pair, Part
from labelling.pool.selectors import withheld_pairs
from labelling.projects.models import Project
from labelling.queue.models import LabelRequest
from labelling.rulings.models import Ruling

PAIRS_PER_SCAN = 40_000
PAIRS_PER_TEXT_SCAN = 10_000
MOST_QUERIES_PER_SCAN = 5_000
DOCUMENTS_READ_FIRST = 500
UNRANKED = 2**31 - 1
# The longest search for a query, and for words in a document.
MAX_SEARCH, MAX_WORDS = 2000, 200
# A place in the order of the search: query, rank and pair.
CURSOR = r"^[0-9]{1,18}(\.[0-9]{1,18}){2}$"
LABELS = {
    "labelled": "Labelled",
    "unlabelled": "Not labelled",
    "ruled": "Ruled",
    "cant-tell": "Someone can't tell",
    "commented": "With a comment",
}
PARTS = {
    "practice": "Practice set",
    "sealed": "Sealed sample",
    "unsealed": "Unsealed",
    "outside": "Outside the pool",
}


@dataclass(frozen=True)
class Filters:
    # Words of a query, or the id of a query or a document.
    search: str = ""
    # Words of a document.
    words: str = ""
    labels: str = ""
    grade: int | None = None
    member: int | None = None
    part: str = ""
    top: int | None = None


@dataclass(frozen=True)
class SearchResult:
    pair_ids: list[int]
    # Where to go on from. There may be more even when few were found, or none.
    cursor: str | None


def search_pool(project: Project, filters: Filters, *, cursor: str = "", limit: int) -> SearchResult:
    """Returns one page of matching pairs, by query in the order they were loaded and then by best rank."""
    query, rank, pair = map(int, (cursor or "0.0.0").split("."))
    queries, pairs = project.queries.filter(pk__gte=query), _filtered(project, filters)
    size = _queries_per_scan(project, filters)
    if search := filters.search:
        named = Pair.objects.filter(document__in=project.documents.filter(key=search))
        matching = list(islice(_queries_with(queries, search), size + 1))
        queries = queries.filter(Q(pk__in=matching) | Q(pk__in=named.values("query")))
        pairs = pairs.filter(Q(query__in=matching) | Q(pk__in=named))
    query_ids = list(queries.order_by("pk").values_list("pk", flat=True)[: size + 1])
    in_order = (
        pairs.annotate(place=Coalesce("rank", UNRANKED))
        .filter(query__in=query_ids[:size])
        .exclude(Q(query=query) & (Q(place__lt=rank) | Q(place=rank, pk__lt=pair)))
        .order_by("query", "place", "pk")
        .values_list("query", "place", "pk", "document")
    )
    words = _folded(filters.words).split()
    found = _with_words(list(in_order), words) if words else in_order[: limit + 1]
    rows = [row[:3] for row in islice(found, limit + 1)]
    following = rows[limit:] or [(first, 0, 0) for first in query_ids[size:]]
    return SearchResult(
        [row[2] for row in rows[:limit]], ".".join(map(str, following[0])) if following else None
    )


def _folded(text: str) -> str:
    """Text is matched here and not in SQL, because SQLite knows the case of only A to Z."""
    return unicodedata.normalize("NFKC", text).casefold()


def _queries_with(queries: QuerySet[Query], search: str) -> Iterator[int]:
    wanted = _folded(search)
    for pk, key, text in list(queries.order_by("pk").values_list("pk", "key", "text")):
        if key == search or wanted in _folded(text):
            yield pk


def _with_words(rows: list[tuple[int, int, int, int]], words: list[str]) -> Iterator[tuple[int, ...]]:
    """Yields the rows whose document, named last in each, has every word in the values of its fields."""
    # A common word fills the page from the first batch, and a rare one needs only a few more.
    size = DOCUMENTS_READ_FIRST
    while batch := rows[:size]:
        documents = Document.objects.filter(pk__in={row[-1] for row in batch}).values_list("pk", "body")
        found = {pk for pk, body in documents.iterator(DOCUMENTS_READ_FIRST) if _has_words(body, words)}
        yield from (row for row in batch if row[-1] in found)
        rows, size = rows[size:], min(4 * size, PAIRS_PER_TEXT_SCAN)


def _has_words(body: str | None, words: list[str]) -> bool:
    text = _folded(as_text(list(json.loads(body or "{}").values())))
    return all(word in text for word in words)


def _queries_per_scan(project: Project, filters: Filters) -> int:
    pairs = PAIRS_PER_TEXT_SCAN if filters.words else PAIRS_PER_SCAN
    share = pairs / max(project.pool_size, 1)
    return max(1, min(MOST_QUERIES_PER_SCAN, round(share * project.queries.count())))


def _filtered(project: Project, filters: Filters) -> QuerySet[Pair]:
    # A pair that has left the pool, or is about to join it, is listed only if it has or awaits a grade.
    graded = Q(pooled_in__isnull=False)
    for rows in (Label.objects.stored(), Ruling.objects.all(), LabelRequest.objects.all()):
        graded |= Q(Exists(rows.filter(pair=OuterRef("pk"))))
    pairs: QuerySet[Pair] = Pair.objects.filter(graded)
    if filters.part == "outside":
        pairs = pairs.filter(pooled_in=None)
    elif filters.part:
        pairs = pairs.filter(part=Part[filters.part.upper()])
    if filters.top:
        pairs = pairs.filter(rank__lte=filters.top)
    if filters.labels or filters.member or filters.grade is not None:
        pairs = _by_labels(project, pairs, filters)
    return pairs


def _by_labels(project: Project, pairs: QuerySet[Pair], filters: Filters) -> QuerySet[Pair]:
    rows: AnswerQuerySet[Any] = Label.objects.filter(member__is_counted=True)
    if filters.labels == "ruled":
        rows = Ruling.objects.all()
    rows = rows.standing().filter(pair=OuterRef("pk"))
    if filters.member:
        rows = rows.by_member(filters.member)
    if filters.grade is not None:
        rows = rows.filter(grade=filters.grade)
    if filters.labels == "commented":
        rows = rows.exclude(comment="")
    elif filters.labels:
        rows = rows.filter(grade__isnull=filters.labels == "cant-tell")
    if filters.grade is not None or filters.labels in ("cant-tell", "commented"):
        # A withheld pair that matched would give away what its label says.
        pairs = pairs.exclude(pk__in=withheld_pairs(project))
    if filters.labels == "commented" and filters.grade is None:
        comments = Comment.objects.filter(member__project=project)
        if filters.member:
            comments = comments.filter(member=filters.member)
        return pairs.filter(Q(Exists(rows)) | Q(pk__in=comments.values("pair")))
    return pairs.filter(~Exists(rows) if filters.labels == "unlabelled" else Exists(rows))
