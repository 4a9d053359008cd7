"""Finds a member's next pair in a few index seeks, however long the queue.

Each reason has two lanes: pairs that came back, in the order of the turns in which they did, and then the
rest, by place. Nothing joins a lane behind a member, so a bookmark spares them all that they have passed.
"""

import random
from dataclasses import dataclass

from labelling.models.reservation import MemberQueueState
from labelling.queue.turn import LockedQueue

# Whether the member can give a blind, new answer on the pair `c.pair_id`.
UNSEEN = """
    NOT EXISTS (SELECT 1 FROM labelling_label l WHERE l.pair_id = c.pair_id AND l.ended_at IS NULL
        AND l.member_id + 0 = %(member)s AND l.rubric_id + 0 = %(rubric)s)
    AND NOT EXISTS (SELECT 1 FROM labelling_ruling u WHERE u.pair_id = c.pair_id
        AND u.member_id + 0 = %(member)s)
"""
_THEIRS = "SELECT 1 FROM labelling_reservation h WHERE h.pair_id = c.pair_id AND h.member_id = %(member)s"
AVAILABLE = f"{UNSEEN} AND NOT EXISTS ({_THEIRS} AND (h.training OR h.state IN ('held', 'skipped')))"
OPEN = "FROM labelling_labelrequest c WHERE c.project_id = %(project)s AND c.free > 0"

NEXT_LANE = f"SELECT lane {OPEN} AND lane > %(lane)s ORDER BY lane LIMIT 1"
LAST_IN_LANE = f"SELECT turn, place {OPEN} AND lane = %(lane)s ORDER BY turn DESC, place DESC LIMIT 1"
FIRST_IN_LANE = f"""
    SELECT turn, place, pair_id {OPEN} AND lane = %(lane)s
    AND (turn, place) >= (%(from_turn)s, %(from_place)s) AND {AVAILABLE} ORDER BY turn, place LIMIT 1
"""
TRAINING = f"""
    SELECT c.pair_id, c.id FROM labelling_gold c WHERE c.rubric_id = %(rubric)s AND c.training AND {UNSEEN}
    AND NOT EXISTS ({_THEIRS} AND (NOT h.training OR h.gold_id = c.id AND h.state <> 'lapsed'))
    ORDER BY c.id LIMIT 1
"""
CHECK = f"""
    SELECT c.pair_id, c.id, p.query_id = (SELECT query_id FROM labelling_pair WHERE id = %(beside)s) AS blends
    FROM labelling_gold c JOIN labelling_pair p ON p.id = c.pair_id
    WHERE c.rubric_id = %(rubric)s AND NOT c.training AND {AVAILABLE} ORDER BY blends DESC, random() LIMIT 1
"""


@dataclass(frozen=True)
class PickedPair:
    pair: int
    gold: int | None = None
    training: bool = False


def pick_next_pair(queue: LockedQueue, state: MemberQueueState, *, tested: bool) -> PickedPair | None:
    """Moves the state's bookmarks and counters, which the caller saves."""
    if tested and (found := queue.run(TRAINING, member=state.member_id)):
        return PickedPair(found[0][0], gold=found[0][1], training=True)
    pair = _first_open(queue, state)
    if pair is None:
        return None
    return (tested and _due_check(queue, state, beside=pair)) or PickedPair(pair)


def _first_open(queue: LockedQueue, state: MemberQueueState) -> int | None:
    lane = -1
    while lanes := queue.run(NEXT_LANE, lane=lane):
        [(lane,)] = lanes
        from_turn, from_place = state.bookmarks.get(str(lane), (0, 0))
        found = queue.run(
            FIRST_IN_LANE, member=state.member_id, lane=lane, from_turn=from_turn, from_place=from_place
        )
        [reached] = found or queue.run(LAST_IN_LANE, lane=lane)
        state.bookmarks[str(lane)] = max(reached[:2], (from_turn, from_place))
        if found:
            return int(reached[2])
    return None


def _due_check(queue: LockedQueue, state: MemberQueueState, *, beside: int) -> PickedPair | None:
    """A check waits a while for its own query to come up, where it can't be told from the pairs around it."""
    if state.pairs_assigned < state.check_at:
        return None
    found = queue.run(CHECK, member=state.member_id, beside=beside)
    if found and not found[0][2] and state.pairs_assigned < state.check_at + queue.check_every // 2:
        return None
    state.check_at = state.pairs_assigned + random.randint(
        queue.check_every // 2 + 1, queue.check_every * 3 // 2
    )
    return PickedPair(found[0][0], gold=found[0][1]) if found else None
