"""Finds a member's next pair in a few index seeks, however long the queue.

Requests are served by priority. Each reason has two: first the requests that were reopened, in the order in
which that happened, and then the rest by place. A request never appears behind where a member has got to,
so a bookmark for each priority lets them skip all that they have passed.
"""

import random
from dataclasses import dataclass

from labelling.queue.counting import gold_counts, still_applies
from labelling.queue.lock import LockedQueue, run_sql
from labelling.queue.models import MemberQueueState
from labelling.rubrics.models import Rubric
from labelling.team.models import Member

# Whether the member can give a blind, new answer on the pair `c.pair_id`.
UNSEEN = f"""
    NOT EXISTS (SELECT 1 FROM labelling_label l WHERE l.pair_id = c.pair_id AND l.ended_at IS NULL
        AND l.member_id + 0 = %(member)s AND {still_applies("l")})
    AND NOT EXISTS (SELECT 1 FROM labelling_ruling u WHERE u.pair_id = c.pair_id
        AND u.member_id + 0 = %(member)s)
"""
_THEIRS = "SELECT 1 FROM labelling_reservation h WHERE h.pair_id = c.pair_id AND h.member_id = %(member)s"
AVAILABLE = f"{UNSEEN} AND NOT EXISTS ({_THEIRS} AND (h.training OR h.state IN ('held', 'skipped')))"
OPEN = "FROM labelling_labelrequest c WHERE c.project_id = %(project)s AND c.free > 0"

NEXT_PRIORITY = f"SELECT lane {OPEN} AND lane > %(priority)s ORDER BY lane LIMIT 1"
LAST_OF_PRIORITY = f"SELECT turn, place {OPEN} AND lane = %(priority)s ORDER BY turn DESC, place DESC LIMIT 1"
FIRST_OF_PRIORITY = f"""
    SELECT turn, place, pair_id {OPEN} AND lane = %(priority)s
    AND (turn, place) >= (%(from_version)s, %(from_place)s) AND {AVAILABLE} ORDER BY turn, place LIMIT 1
"""
TRAINING = f"""
    SELECT c.pair_id, c.id FROM labelling_gold c WHERE {gold_counts("c")} AND c.training AND {UNSEEN}
    AND NOT EXISTS ({_THEIRS} AND (NOT h.training OR h.gold_id = c.id AND h.state <> 'lapsed'))
    ORDER BY c.id LIMIT 1
"""
GOLD_CHECK = f"""
    SELECT c.pair_id, c.id,
        p.query_id = (SELECT query_id FROM labelling_pair WHERE id = %(beside)s) AS same_query
    FROM labelling_gold c JOIN labelling_pair p ON p.id = c.pair_id
    WHERE {gold_counts("c")} AND NOT c.training AND {AVAILABLE}
    ORDER BY same_query DESC, random() LIMIT 1
"""
COUNT_AVAILABLE = f"""
    SELECT COUNT(*), COUNT(DISTINCT pair_id)
    FROM (SELECT pair_id {OPEN} AND {AVAILABLE} ORDER BY lane LIMIT %(limit)s) AS available
"""


@dataclass(frozen=True)
class PickedPair:
    pair: int
    gold: int | None = None
    training: bool = False


def pick_next_pair(queue: LockedQueue, state: MemberQueueState, *, tested: bool) -> PickedPair | None:
    """Chooses the member's next pair, with gold only if `tested`. The caller saves the changes to `state`."""
    if tested and (found := queue.run(TRAINING, member=state.member_id)):
        return PickedPair(found[0][0], gold=found[0][1], training=True)
    pair = _first_open(queue, state)
    if pair is None:
        return None
    return (tested and _due_check(queue, state, beside=pair)) or PickedPair(pair)


def count_available(member: Member, rubric: Rubric, *, limit: int) -> tuple[int, int]:
    """Counts the requests that the member could be given, up to `limit`, and their distinct pairs."""
    return run_sql(
        COUNT_AVAILABLE, project=member.project_id, member=member.pk, meaning=rubric.meaning, limit=limit
    )[0]


def _first_open(queue: LockedQueue, state: MemberQueueState) -> int | None:
    priority = -1
    while priorities := queue.run(NEXT_PRIORITY, priority=priority):
        [(priority,)] = priorities
        from_version, from_place = state.bookmarks.get(str(priority), (0, 0))
        found = queue.run(
            FIRST_OF_PRIORITY,
            member=state.member_id,
            priority=priority,
            from_version=from_version,
            from_place=from_place,
        )
        [reached] = found or queue.run(LAST_OF_PRIORITY, priority=priority)
        state.bookmarks[str(priority)] = max(reached[:2], (from_version, from_place))
        if found:
            return int(reached[2])
    return None


def _due_check(queue: LockedQueue, state: MemberQueueState, *, beside: int) -> PickedPair | None:
    """Returns a gold check if one is due. It waits a while for its own query, so as not to stand out."""
    if state.pairs_assigned < state.check_at:
        return None
    found = queue.run(GOLD_CHECK, member=state.member_id, beside=beside)
    if found and not found[0][2] and state.pairs_assigned < state.check_at + queue.check_every // 2:
        return None
    state.check_at = state.pairs_assigned + random.randint(
        queue.check_every // 2 + 1, queue.check_every * 3 // 2
    )
    return PickedPair(found[0][0], gold=found[0][1]) if found else None
