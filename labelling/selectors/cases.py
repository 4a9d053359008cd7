"""Reads pairs as a lead sees them, with the labels and the ruling that count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import BigIntegerField
from django.http import Http404
from django.utils.text import Truncator

from core.errors import BadInput
from labelling.display import ShownField, shown_fields
from labelling.models.label import Label
from labelling.models.pair import Pair, Part
from labelling.models.project import Project
from labelling.models.ruling import Ruling
from labelling.selectors.scale import same_scale_rubrics
from labelling.selectors.withheld import withheld_pairs


@dataclass(frozen=True)
class PairDetail:
    pair: Pair
    fields: list[ShownField]
    withheld: bool
    labels: list[Label]
    ruling: Ruling | None

    @property
    def is_sealed(self) -> bool:
        return self.pair.part == Part.SEALED

    @property
    def gap(self) -> int:
        grades = [label.grade for label in self.labels if label.grade is not None]
        return max(grades) - min(grades) if grades else 0

    def excerpt(self, length: int = 140) -> str:
        words = " — ".join(field.value[: 2 * length] for field in self.fields if field.is_words)
        return Truncator(" ".join(words.split())).chars(length)


def pair_details(project: Project, pair_ids: Sequence[int]) -> list[PairDetail]:
    """Returns each pair with its labels and ruling, in the order given.

    Ids from other projects are left out.
    """
    possible = [pk for pk in pair_ids if 0 < pk <= BigIntegerField.MAX_BIGINT]
    pairs = Pair.objects.filter(pk__in=possible).select_related("query", "document")
    found = {pair.pk: pair for pair in pairs if pair.project_id == project.pk}
    withheld = set(withheld_pairs(project).filter(pk__in=found).values_list("pk", flat=True))
    rubrics = same_scale_rubrics(project)
    counting = {"pair__in": found.keys() - withheld, "ended_at": None, "member__set_aside_at": None}
    labels = defaultdict(list)
    labelled = Label.objects.under_rubrics(rubrics).filter(**counting)
    for label in labelled.select_related("member").prefetch_related("rubric").order_by("pk"):
        labels[label.pair_id].append(label)
    ruled = Ruling.objects.under_rubrics(rubrics).filter(**counting)
    rulings = {ruling.pair_id: ruling for ruling in ruled.select_related("member", "rubric", "draft_example")}
    return [
        PairDetail(
            pair=found[pk],
            fields=shown_fields(project.shown_fields, found[pk].document.fields),
            withheld=pk in withheld,
            labels=_under_newest_version(labels[pk]),
            ruling=rulings.get(pk),
        )
        for pk in pair_ids
        if pk in found
    ]


def get_pair(project: Project, query: str, document: str) -> Pair:
    """Finds a pair by the ids that the user gave its query and document."""
    pairs = Pair.objects.filter(query__project=project, document__project=project)
    if (query + document).isprintable() and (
        pair := pairs.filter(query__key=query, document__key=document).first()
    ):
        return pair
    raise BadInput(f"{project.slug} has no pair of query {query!r} and document {document!r}.")


def pair_detail_or_404(project: Project, pair_id: int) -> PairDetail:
    for detail in pair_details(project, [pair_id]):
        return detail
    raise Http404("There is no such pair.")


def _under_newest_version(labels: list[Label]) -> list[Label]:
    newest = max((label.rubric_id for label in labels if label.grade is not None), default=0)
    return [label for label in labels if label.rubric_id >= newest]
