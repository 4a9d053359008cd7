from django.utils import timezone

from core.errors import BadInput
from labelling.models.label import Ending, Label, Origin
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.models.reservation import State
from labelling.models.rubric import Rubric
from labelling.queue.holds import read_assignment, set_state
from labelling.queue.standing import update_failing_members
from labelling.queue.turn import LockedQueue, lock_queue

MAX_COMMENT = 2000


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
    and the document's `revision` say what was on screen.
    """
    with lock_queue(member.project_id) as queue:
        rubric = _rubric_for(queue, rubric_version, grade)
        assignment = read_assignment(member.pk, pair.pk)
        if assignment.training:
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
        current = next((old for old in earlier if old.rubric_id == rubric.pk and not old.ended_at), None)
        label.comment = current.comment if current and comment is None else comment or ""
        if revision is not None and revision != assignment.current_revision:
            _end(label, Ending.STALE)
        elif current and (current.grade, current.comment) == (grade, label.comment):
            label = current
        else:
            if current:
                _end(current, Ending.CHANGED)
            label.save()
        if set_state(queue, member.pk, pair.pk, State.ANSWERED):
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
        if (undone or skipped.exists()) and set_state(queue, member.pk, pair.pk, State.HELD):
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


def _own_labels(member: Member, pair: Pair) -> list[Label]:
    """Returns the member's labels on the pair, oldest first, with those that have ended."""
    return list(Label.objects.filter(pair=pair).by_member(member.pk).order_by("pk"))


def _end(label: Label, ending: Ending) -> None:
    label.ended_at, label.ending = timezone.now(), ending
    label.save()
