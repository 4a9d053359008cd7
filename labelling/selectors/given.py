"""Reads the pairs assigned to a member, without what they mustn't see: ranks, systems and others' grades."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied

from labelling.display import ShownField, shown_fields
from labelling.models.document import Document
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.queue.holds import Assignment, read_assignment, read_texts


@dataclass(frozen=True)
class AssignedPair:
    pk: int
    query: dict[str, str]
    document: Document
    shown: list[ShownField]
    # The grade and explanation, in the training round alone.
    feedback: dict[str, int | str] | None


def assigned_pairs(member: Member, pair_ids: list[int]) -> list[AssignedPair]:
    assigned = []
    for pk, *query, key, body, revision, grade, explanation in read_texts(member.pk, pair_ids):
        document = Document(key=key, body=body, revision=revision)
        assigned.append(
            AssignedPair(
                pk,
                dict(zip(("id", "text", "description", "narrative"), query, strict=True)),
                document,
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
