"""Makes, renews and ends reservations."""

import json
from time import time

from labelling.models.reservation import MemberQueueState, State
from labelling.queue.picking import UNSEEN, PickedPair
from labelling.queue.requests import recount
from labelling.queue.turn import LockedQueue

REVISION = """(
    SELECT d.revision FROM labelling_pair p JOIN labelling_document d ON d.id = p.document_id WHERE p.id = {}
)"""
HOLD = f"""
    INSERT INTO labelling_reservation
        (project_id, member_id, pair_id, state, held_until, position, gold_id, training,
            rubric_version, revision)
    VALUES (%(project)s, %(member)s, %(pair)s, 'held', %(until)s, %(position)s, %(gold)s, %(training)s,
        %(rubric_version)s, {REVISION.format("%(pair)s")})
    ON CONFLICT (pair_id, member_id) DO UPDATE SET state = 'held', held_until = excluded.held_until,
        position = excluded.position, gold_id = excluded.gold_id, training_grade = NULL,
        rubric_version = excluded.rubric_version, revision = excluded.revision
"""
# A hold that is no use to the member is given a time in the past, and lapses with the others.
RENEW = f"""
    UPDATE labelling_reservation AS c SET held_until = CASE WHEN {UNSEEN} AND (
        EXISTS (SELECT 1 FROM labelling_gold g WHERE g.id = c.gold_id AND g.rubric_id = %(rubric)s)
        OR NOT c.training AND EXISTS (
            SELECT 1 FROM labelling_labelrequest r WHERE r.pair_id = c.pair_id AND r.missing > 0)
    ) THEN %(until)s ELSE 0 END,
        rubric_version = %(rubric_version)s, revision = {REVISION.format("c.pair_id")}
    WHERE member_id = %(member)s AND state = 'held' RETURNING position, pair_id, held_until
"""
LAPSE = """
    UPDATE labelling_reservation SET state = 'lapsed', held_until = NULL
    WHERE project_id = %(project)s AND held_until < %(now)s RETURNING pair_id
"""
SET_STATE = """
    UPDATE labelling_reservation SET state = %(state)s, held_until = %(until)s
    WHERE pair_id = %(pair)s AND member_id = %(member)s RETURNING gold_id
"""
READ_DESK = "SELECT CAST(bookmarks AS TEXT), given, check_at FROM labelling_desk WHERE member_id = %(member)s"
SAVE_DESK = """
    UPDATE labelling_desk SET bookmarks = %(bookmarks)s, given = %(given)s, check_at = %(check_at)s
    WHERE member_id = %(member)s
"""


def reserve(queue: LockedQueue, state: MemberQueueState, chosen: PickedPair) -> None:
    state.pairs_assigned += 1
    queue.run(
        HOLD, member=state.member_id, until=queue.held_until, position=state.pairs_assigned, **vars(chosen)
    )
    recount(queue, [chosen.pair])


def renew_reservations(queue: LockedQueue, member_id: int) -> list[int]:
    """The pairs that the member still holds, in order. Everyone's overdue reservations run out."""
    held = queue.run(RENEW, member=member_id, until=queue.held_until)
    recount(queue, [pair for (pair,) in queue.run(LAPSE, now=time())])
    return [pair for _, pair, until in sorted(held) if until]


def set_state(queue: LockedQueue, member_id: int, pair_id: int, state: State) -> bool:
    """Says whether the pair was given as gold."""
    until = queue.held_until if state == State.HELD else None
    found = queue.run(SET_STATE, member=member_id, pair=pair_id, state=state.value, until=until)
    recount(queue, [pair_id])
    return any(gold for (gold,) in found)


def read_member_state(queue: LockedQueue, member_id: int) -> MemberQueueState:
    for bookmarks, given, check_at in queue.run(READ_DESK, member=member_id):
        return MemberQueueState(
            member_id=member_id, bookmarks=json.loads(bookmarks), pairs_assigned=given, check_at=check_at
        )
    return MemberQueueState.objects.create(member_id=member_id)


def save_member_state(queue: LockedQueue, state: MemberQueueState) -> None:
    bookmarks = json.dumps(state.bookmarks)
    queue.run(
        SAVE_DESK,
        member=state.member_id,
        bookmarks=bookmarks,
        given=state.pairs_assigned,
        check_at=state.check_at,
    )
