from time import time

from django.utils import timezone

from core.errors import BadInput
from labelling.annotating.models import Comment, Ending, Label, Occasion, Origin
from labelling.annotating.selectors import AssignedPair, assigned_pairs
from labelling.gold.review import update_failing_members
from labelling.pool.models import Pair
from labelling.queue.lock import LockedQueue, lock_queue
from labelling.queue.models import MemberQueueState, State
from labelling.queue.picking import pick_next_pair
from labelling.queue.reservations import (
    read_assignment,
    read_member_state,
    renew_reservations,
    reserve,
    save_member_state,
    set_state,
)
from labelling.rubrics.models import Rubric
from labelling.team.models import Member

# Long enough for a page that is reloaded to find its pairs again.
GRACE_SECONDS = 45

MAX_COMMENT = 2000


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


def skip_pair(*, member: Member, pair_id: int, comment: str = "") -> None:
    """Releases the member's reservation, so that the pair goes to other people."""
    with lock_queue(member.project_id) as queue:
        _keep_comment(member, pair_id, comment, Occasion.SKIP)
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


def submit_label(
    *,
    member: Member,
    pair: Pair,
    grade: int | None,
    comment: str | None = None,
    seconds: float | None = None,
    rubric_version: int | None = None,
    revision: int | None = None,
    key: str = "",
    origin: Origin = Origin.API,
) -> Label | None:
    """Stores or changes the member's label, once however often it is sent. A training answer is no label.

    A grade of None is "can't tell", and a comment of None keeps the one that is there. `rubric_version`
    and `revision` say what was on screen.
    """
    with lock_queue(member.project_id) as queue:
        rubric = _rubric_for(queue, rubric_version, grade)
        assignment = read_assignment(member.pk, pair.pk)
        if assignment.training:
            _keep_comment(member, pair.pk, comment, Occasion.TRAINING)
            if assignment.state != State.ANSWERED:
                member.reservations.filter(pair=pair).update(training_grade=grade)
                set_state(queue, member.pk, pair.pk, State.ANSWERED)
            return None
        earlier = _own_labels(member, pair) if assignment.has_labels else []
        if copies := [label for label in earlier if key and label.key == key]:
            return copies[0]
        label = Label(
            pair=pair, member=member, rubric=rubric, grade=grade, seconds=seconds, key=key, origin=origin
        )
        label.revision = assignment.current_revision if revision is None else revision
        if label.revision > assignment.current_revision:
            raise BadInput(f"The texts have no revision {revision}. Get the pair again.")
        label = _store(label, comment, [old for old in earlier if not old.ended_at])
        set_state(queue, member.pk, pair.pk, State.ANSWERED)
        if assignment.is_gold:
            update_failing_members(queue, member.project, member.pk)
        return label


def undo_label(*, member: Member, pair: Pair, key: str = "") -> None:
    """Ends the member's label, or only the one sent with this key, and reserves the pair for them again."""
    with lock_queue(member.project_id) as queue:
        current = [label for label in _own_labels(member, pair) if not label.ended_at]
        undone = [label for label in current if key in ("", label.key)][-1:]
        for label in undone:
            _end(label, Ending.UNDONE)
        skipped = member.reservations.filter(pair=pair, state=State.SKIPPED)
        if undone or skipped.exists():
            set_state(queue, member.pk, pair.pk, State.LAPSED if member.set_aside_at else State.HELD)
        if undone and read_assignment(member.pk, pair.pk).is_gold:
            update_failing_members(queue, member.project, member.pk)


def check_grade(rubric: Rubric, grade: int | None) -> None:
    if grade is not None and grade not in rubric.scale:
        raise BadInput(f"Grade {grade} is off the scale, which runs from 0 to {rubric.scale[-1]}.")


def _rubric_for(queue: LockedQueue, version: int | None, grade: int | None) -> Rubric:
    rubric: Rubric | None = queue.rubric
    if version and version != queue.rubric.version:
        rubric = Rubric.objects.filter(project=queue.project, version=version).first()
    if rubric is None:
        raise BadInput(f"The rubric has no version {version}.")
    check_grade(rubric, grade)
    return rubric


def _keep_comment(member: Member, pair_id: int, text: str | None, occasion: Occasion) -> None:
    if text:
        Comment.objects.get_or_create(member=member, pair_id=pair_id, occasion=occasion, text=text)


def _own_labels(member: Member, pair: Pair) -> list[Label]:
    """Returns the member's labels on the pair, oldest first, with those that have ended."""
    return list(Label.objects.filter(pair=pair).by_member(member.pk).order_by("pk"))


def _store(label: Label, comment: str | None, current: list[Label]) -> Label:
    """Saves a label in place of the member's `current` ones for the same text and rubric.

    Their labels of another text are left as they are, and count again if it comes back.
    """
    same = [old for old in current if (old.rubric_id, old.revision) == (label.rubric_id, label.revision)]
    label.comment = same[-1].comment if same and comment is None else comment or ""
    if same == current[-1:] != [] and (same[0].grade, same[0].comment) == (label.grade, label.comment):
        return same[0]
    for old in same:
        _end(old, Ending.CHANGED)
    label.save()
    if others := [old for old in current if old not in same]:
        applying = set(Label.objects.filter(pk__in=[one.pk for one in (*others, label)]).still_apply())
        for old in others if label in applying else []:
            if old in applying:
                _end(old, Ending.CHANGED)
                if comment is None and not same:
                    label.comment = old.comment
                    label.save(update_fields=["comment"])
    return label


def _end(label: Label, ending: Ending) -> None:
    label.ended_at, label.ending = timezone.now(), ending
    label.save()
