from time import time

from labelling.models.member import Member
from labelling.models.reservation import MemberQueueState, State
from labelling.queue.holds import read_member_state, renew_reservations, reserve, save_member_state, set_state
from labelling.queue.picking import pick_next_pair
from labelling.queue.turn import lock_queue
from labelling.selectors.given import AssignedPair, assigned_pairs

# Long enough for a page that is reloaded to find its pairs again.
GRACE_SECONDS = 45


def reserve_pairs(*, member: Member, count: int) -> list[int]:
    """Returns the member's next pairs: those already reserved for them, then newly reserved ones.

    A member who is set aside gets none.
    """
    if member.set_aside_at:
        return []
    with lock_queue(member.project_id) as queue:
        held = renew_reservations(queue, member.pk)
        if len(held) < count:
            state = read_member_state(queue, member.pk)
            # A lead can read the gold grades, so testing them would show nothing.
            while len(held) < count and (chosen := pick_next_pair(queue, state, tested=not member.is_lead)):
                reserve(queue, state, chosen)
                held.append(chosen.pair)
            save_member_state(queue, state)
    return held[:count]


def next_pair(*, member: Member) -> AssignedPair | None:
    return next(iter(assigned_pairs(member, reserve_pairs(member=member, count=1))), None)


def skip_pair(*, member: Member, pair_id: int) -> None:
    """Releases the member's reservation, so that the pair goes to other people."""
    with lock_queue(member.project_id) as queue:
        if member.reservations.filter(pair=pair_id).exclude(state=State.ANSWERED).exists():
            set_state(queue, member.pk, pair_id, State.SKIPPED)


def revisit_skipped(*, member: Member) -> None:
    with lock_queue(member.project_id):
        member.reservations.filter(state=State.SKIPPED).update(state=State.LAPSED)
        MemberQueueState.objects.filter(member=member).update(bookmarks={})


def leave_queue(*, member: Member, keep: list[int]) -> None:
    """Lets the member's reservations run out early, except those whose labels are still on their way."""
    with lock_queue(member.project_id):
        member.reservations.filter(state=State.HELD).exclude(pair__in=keep).update(
            held_until=time() + GRACE_SECONDS
        )
