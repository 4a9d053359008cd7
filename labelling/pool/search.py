"""Searches a project's pairs a few queries at a time, so that no request reads a million of them."""

import json
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from labelling.annotating.models import AnswerQuerySet, Label
from labelling.pool.models import Pair, Part
from labelling.pool.selectors import withheld_pairs
from labelling.projects.models import Project
from labelling.rubrics.selectors import same_scale_rubrics
from labelling.rulings.models import Ruling

PAIRS_PER_SCAN = 40_000
PAIRS_PER_TEXT_SCAN = 10_000
MOST_QUERIES_PER_SCAN = 5_000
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
    if search := filters.search:
        named = Pair.objects.filter(document__in=project.documents.filter(key=search))
        by_query = Q(text__icontains=search) | Q(key=search)
        queries = queries.filter(by_query | Q(pk__in=named.values("query")))
        pairs = pairs.filter(Q(query__text__icontains=search) | Q(query__key=search) | Q(pk__in=named))
    size = _queries_per_scan(project, filters)
    query_ids = list(queries.order_by("pk").values_list("pk", flat=True)[: size + 1])
    rows = list(
        pairs.annotate(place=Coalesce("rank", UNRANKED))
        .filter(query__in=query_ids[:size])
        .exclude(Q(query=query) & (Q(place__lt=rank) | Q(place=rank, pk__lt=pair)))
        .order_by("query", "place", "pk")
        .values_list("query", "place", "pk")[: limit + 1]
    )
    following = rows[limit:] or [(first, 0, 0) for first in query_ids[size:]]
    return SearchResult(
        [row[2] for row in rows[:limit]], ".".join(map(str, following[0])) if following else None
    )


def _queries_per_scan(project: Project, filters: Filters) -> int:
    pairs = PAIRS_PER_TEXT_SCAN if filters.words else PAIRS_PER_SCAN
    share = pairs / max(project.pool_size, 1)
    return max(1, min(MOST_QUERIES_PER_SCAN, round(share * project.queries.count())))


def _filtered(project: Project, filters: Filters) -> QuerySet[Pair]:
    pairs: QuerySet[Pair] = Pair.objects.all()
    if filters.part == "outside":
        pairs = pairs.filter(pooled_in=None)
    elif filters.part:
        pairs = pairs.filter(part=Part[filters.part.upper()])
    if filters.top:
        pairs = pairs.filter(rank__lte=filters.top)
    for word in filters.words.split():
        pairs = pairs.filter(document__body__icontains=json.dumps(word, ensure_ascii=False)[1:-1])
    if filters.labels or filters.member or filters.grade is not None:
        pairs = _by_labels(project, pairs, filters)
    return pairs


def _by_labels(project: Project, pairs: QuerySet[Pair], filters: Filters) -> QuerySet[Pair]:
    rows: AnswerQuerySet[Any] = Label.objects.filter(member__is_counted=True)
    if filters.labels == "ruled":
        rows = Ruling.objects.all()
    rows = rows.filter(pair=OuterRef("pk"), ended_at=None)
    rows = rows.under_rubrics(same_scale_rubrics(project))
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
    return pairs.filter(~Exists(rows) if filters.labels == "unlabelled" else Exists(rows))
