"""Makes, reads, renews and ends reservations."""

import json
from dataclasses import dataclass
from time import time
from typing import Any

from labelling.queue.counting import gold_counts
from labelling.queue.lock import LockedQueue, lock_queue, run_sql, sql_id_list
from labelling.queue.models import MemberQueueState, State
from labelling.queue.picking import UNSEEN, PickedPair
from labelling.queue.requests import recount
from labelling.team.models import Member

REVISION = "(SELECT revision FROM labelling_project WHERE id = %(project)s)"
RESERVE = f"""
    INSERT INTO labelling_reservation
        (project_id, member_id, pair_id, state, held_until, position, gold_id, training,
            rubric_version, revision)
    VALUES (%(project)s, %(member)s, %(pair)s, 'held', %(until)s, %(position)s, %(gold)s, %(training)s,
        %(rubric_version)s, {REVISION})
    ON CONFLICT (pair_id, member_id) DO UPDATE SET state = 'held', held_until = excluded.held_until,
        position = excluded.position, gold_id = excluded.gold_id, training_grade = NULL,
        rubric_version = excluded.rubric_version, revision = excluded.revision
"""
# A reservation that the member can no longer answer gets a time in the past, so that LAPSE ends it.
RENEW = f"""
    UPDATE labelling_reservation AS c SET held_until = CASE WHEN {UNSEEN} AND (
        EXISTS (SELECT 1 FROM labelling_gold g WHERE g.id = c.gold_id AND {gold_counts("g")})
        OR NOT c.training AND EXISTS (
            SELECT 1 FROM labelling_labelrequest r WHERE r.pair_id = c.pair_id AND r.missing > 0)
    ) THEN %(until)s ELSE 0 END,
        rubric_version = %(rubric_version)s, revision = {REVISION}
    WHERE member_id = %(member)s AND state = 'held' RETURNING position, pair_id, held_until
"""
LAPSE = """
    UPDATE labelling_reservation SET state = 'lapsed', held_until = NULL
    WHERE project_id = %(project)s AND held_until < %(now)s RETURNING pair_id
"""
SET_STATE = """
    UPDATE labelling_reservation SET state = %(state)s, held_until = %(until)s
    WHERE pair_id = %(pair)s AND member_id = %(member)s
"""
READ_ASSIGNMENT = """
    SELECT h.state, h.training, h.rubric_version, h.revision, j.revision,
        EXISTS (SELECT 1 FROM labelling_label WHERE pair_id = p.id AND member_id + 0 = %(member)s),
        EXISTS (SELECT 1 FROM labelling_gold WHERE pair_id = p.id)
    FROM labelling_pair p JOIN labelling_project j ON j.id = p.project_id
    LEFT JOIN labelling_reservation h ON h.pair_id = p.id AND h.member_id = %(member)s
    WHERE p.id = %(pair)s
"""
READ_TEXTS = """
    SELECT p.id, q.key, q.text, q.description, q.narrative, q.context,
        d.key, d.body, j.revision, g.grade, g.explanation
    FROM labelling_pair p
    JOIN labelling_project j ON j.id = p.project_id
    JOIN labelling_query q ON q.id = p.query_id
    JOIN labelling_document d ON d.id = p.document_id
    JOIN labelling_reservation h ON h.pair_id = p.id AND h.member_id = %(member)s
    LEFT JOIN labelling_gold g ON g.id = h.gold_id AND h.training
    WHERE p.id IN {pairs}
"""
READ_MEMBER_STATE = """
    SELECT CAST(bookmarks AS TEXT), given, check_at FROM labelling_desk WHERE member_id = %(member)s
"""
SAVE_MEMBER_STATE = """
    UPDATE labelling_desk SET bookmarks = %(bookmarks)s, given = %(given)s, check_at = %(check_at)s
    WHERE member_id = %(member)s
"""


@dataclass(frozen=True)
class Assignment:
    """What a member has to do with one pair. The first four are None if it was never reserved for them."""

    state: str | None = None
    training: bool | None = None
    shown_rubric_version: int | None = None
    shown_revision: int | None = None
    current_revision: int = 0
    has_labels: bool = False
    is_gold: bool = False


def read_assignment(member_id: int, pair_id: int) -> Assignment:
    rows = run_sql(READ_ASSIGNMENT, member=member_id, pair=pair_id)
    return Assignment(*rows[0]) if rows else Assignment()


def read_texts(member_id: int, pair_ids: list[int]) -> list[tuple[Any, ...]]:
    """Returns the query, document and training feedback of those pairs that were reserved for the member."""
    return run_sql(READ_TEXTS.format(pairs=sql_id_list(pair_ids)), member=member_id)


def reserve(queue: LockedQueue, state: MemberQueueState, chosen: PickedPair) -> None:
    state.pairs_assigned += 1
    queue.run(
        RESERVE, member=state.member_id, until=queue.held_until, position=state.pairs_assigned, **vars(chosen)
    )
    recount(queue, [chosen.pair])


def renew_reservations(queue: LockedQueue, member_id: int) -> list[int]:
    """Renews the member's reservations and returns their pairs in order. Ends everyone's overdue ones."""
    held = queue.run(RENEW, member=member_id, until=queue.held_until)
    recount(queue, [pair for (pair,) in queue.run(LAPSE, now=time())])
    return [pair for _, pair, until in sorted(held) if until]


def release_reservations(member: Member) -> None:
    """Gives the pairs that a member holds to other people at once."""
    with lock_queue(member.project_id) as queue:
        held = member.reservations.filter(state=State.HELD)
        pairs = list(held.values_list("pair", flat=True))
        held.update(state=State.LAPSED, held_until=None)
        recount(queue, pairs)


def set_state(queue: LockedQueue, member_id: int, pair_id: int, state: State) -> None:
    until = queue.held_until if state == State.HELD else None
    queue.run(SET_STATE, member=member_id, pair=pair_id, state=state.value, until=until)
    recount(queue, [pair_id])


def read_member_state(queue: LockedQueue, member_id: int) -> MemberQueueState:
    for bookmarks, given, check_at in queue.run(READ_MEMBER_STATE, member=member_id):
        return MemberQueueState(
            member_id=member_id, bookmarks=json.loads(bookmarks), pairs_assigned=given, check_at=check_at
        )
    return MemberQueueState.objects.create(member_id=member_id)


def save_member_state(queue: LockedQueue, state: MemberQueueState) -> None:
    bookmarks = json.dumps(state.bookmarks)
    queue.run(
        SAVE_MEMBER_STATE,
        member=state.member_id,
        bookmarks=bookmarks,
        given=state.pairs_assigned,
        check_at=state.check_at,
    )
