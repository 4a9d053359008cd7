"""What a member may know of a pair that was given to them: no rank, no system, nobody's grade."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied

from labelling.display import ShownField, shown_fields
from labelling.models.document import Document
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.queue.turn import listed, run

GIVEN = """
    SELECT p.id, q.key, q.text, q.description, q.narrative, d.key, d.body, d.revision, g.grade, g.explanation
    FROM labelling_pair p
    JOIN labelling_query q ON q.id = p.query_id
    JOIN labelling_document d ON d.id = p.document_id
    JOIN labelling_reservation h ON h.pair_id = p.id AND h.member_id = %(member)s
    LEFT JOIN labelling_gold g ON g.id = h.gold_id AND h.training
    WHERE p.id IN {pairs}
"""
THEIRS = """
    SELECT 1 FROM labelling_reservation WHERE pair_id = %(pair)s AND member_id = %(member)s
    UNION ALL SELECT 1 FROM labelling_label WHERE pair_id = %(pair)s AND member_id + 0 = %(member)s
"""
SHOWN = """
    SELECT rubric_version, revision FROM labelling_reservation
    WHERE pair_id = %(pair)s AND member_id = %(member)s
"""


@dataclass(frozen=True)
class AssignedPair:
    pk: int
    query: dict[str, str]
    document: Document
    shown: list[ShownField]
    # The grade and explanation, in the training round alone.
    feedback: dict[str, int | str] | None


def assigned_pairs(member: Member, pair_ids: list[int]) -> list[AssignedPair]:
    given = []
    for pk, *query, key, body, revision, grade, explanation in run(
        GIVEN.format(pairs=listed(pair_ids)), member=member.pk
    ):
        document = Document(key=key, body=body, revision=revision)
        given.append(
            AssignedPair(
                pk,
                dict(zip(("id", "text", "description", "narrative"), query, strict=True)),
                document,
                shown_fields(member.project.shown_fields, document.fields),
                None if grade is None else {"grade": grade, "explanation": explanation},
            )
        )
    return given


def own_pair(member: Member, pair_id: int) -> Pair:
    """A pair that the member was given or has labelled, with only its key loaded."""
    if not run(THEIRS, member=member.pk, pair=pair_id):
        raise PermissionDenied(f"Pair {pair_id} was not given to you.")
    return Pair.from_db("default", ["id"], [pair_id])


def last_shown(member: Member, pair_id: int) -> dict[str, Any]:
    """The `rubric_version` and `revision` with which the pair was last given to the member, if it was."""
    for version, revision in run(SHOWN, member=member.pk, pair=pair_id):
        return {"rubric_version": version, "revision": revision}
    return {}


def outbox_owner(member: Member) -> str:
    """Tells members apart in a browser's storage, also those of two installations at one address."""
    return f"{member.pk}-{member.created_at:%Y%m%d%H%M%S%f}"
