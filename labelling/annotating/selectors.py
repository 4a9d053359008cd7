"""Reads the pairs assigned to a member, without what they mustn't see: ranks, systems and others' grades."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import Max, OuterRef, Subquery

from labelling.annotating.models import Label, LabelQuerySet
from labelling.corpus.display import ShownField, shown_fields
from labelling.corpus.models import Document
from labelling.pool.models import Pair
from labelling.queue.reservations import Assignment, read_assignment, read_texts
from labelling.rubrics.models import Rubric
from labelling.rubrics.selectors import rubrics_in_force
from labelling.team.models import Member

LOOKED_BACK = 20_000


@dataclass(frozen=True)
class AssignedPair:
    pk: int
    query: dict[str, str]
    document: Document
    revision: int
    shown: list[ShownField]
    # The grade and explanation, in the training round alone.
    feedback: dict[str, int | str] | None


def assigned_pairs(member: Member, pair_ids: list[int]) -> list[AssignedPair]:
    assigned = []
    for pk, *query, key, body, revision, grade, explanation in read_texts(member.pk, pair_ids):
        document = Document(key=key, body=body)
        assigned.append(
            AssignedPair(
                pk,
                dict(zip(("id", "text", "description", "narrative", "context"), query, strict=True)),
                document,
                revision,
                shown_fields(member.project.shown_fields, document.fields),
                None if grade is None else {"grade": grade, "explanation": explanation},
            )
        )
    return assigned


def own_assignment(member: Member, pair_id: int) -> Assignment:
    """Returns the member's assignment, and refuses a pair that they were never given and haven't labelled."""
    assignment = read_assignment(member.pk, pair_id)
    if assignment.state is None and not assignment.has_labels:
        raise PermissionDenied(f"Pair {pair_id} was not given to you.")
    return assignment


def own_pair(member: Member, pair_id: int) -> Pair:
    """Returns a pair that the member was given or has labelled, with only its id loaded."""
    own_assignment(member, pair_id)
    return pair_by_id(pair_id)


def pair_by_id(pair_id: int) -> Pair:
    """Makes a Pair without a query. Its other fields load when first used."""
    return Pair.from_db("default", ["id"], [pair_id])


def outbox_owner(member: Member) -> str:
    """Returns the key for a member's answers in a browser's storage.

    It differs even between two installations at one address.
    """
    return f"{member.pk}-{member.created_at:%Y%m%d%H%M%S%f}"


def recent_labels(rubric: Rubric) -> LabelQuerySet:
    """Returns a rubric's recent labels, newest first.

    They are found from each member's last label, since no index orders a rubric's labels by age.
    """
    last = Label.objects.filter(member=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    newest = rubric.project.members.aggregate(newest=Max(Subquery(last)))["newest"] or 0
    recent = Label.objects.filter(pk__range=(newest - LOOKED_BACK, newest))
    return recent.under_rubrics(rubrics_in_force(rubric.project)).order_by("-pk")
