from django.utils import timezone

from core.errors import BadInput
from labelling.models.label import Ending, Label, Origin
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.models.reservation import State
from labelling.models.rubric import Rubric
from labelling.queue.holds import REVISION, set_state
from labelling.queue.standing import update_failing_members
from labelling.queue.turn import LockedQueue, lock_queue

MAX_COMMENT = 2000
RUBRIC = "SELECT * FROM labelling_rubric WHERE project_id = %s AND version = %s"
EARLIER = "SELECT id FROM labelling_label WHERE pair_id = %(pair)s AND member_id + 0 = %(member)s"
CURRENT_REVISION = "SELECT " + REVISION.format("%(pair)s")
TRAINED_ON = """
    SELECT state FROM labelling_reservation WHERE pair_id = %(pair)s AND member_id = %(member)s AND training
"""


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
        if trained := queue.run(TRAINED_ON, member=member.pk, pair=pair.pk):
            if trained != [(State.ANSWERED,)]:
                member.reservations.filter(pair=pair).update(training_grade=grade)
                set_state(queue, member.pk, pair.pk, State.ANSWERED)
            return None
        earlier = _labels_given(queue, member, pair)
        if copies := [label for label in earlier if key and label.key == key]:
            return copies[0]
        label = Label(
            pair=pair, member=member, rubric=rubric, grade=grade, seconds=seconds, key=key, origin=origin
        )
        current = next((old for old in earlier if old.rubric_id == rubric.pk and not old.ended_at), None)
        label.comment = current.comment if current and comment is None else comment or ""
        if revision is not None and queue.run(CURRENT_REVISION, pair=pair.pk) != [(revision,)]:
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
        current = [label for label in _labels_given(queue, member, pair) if not label.ended_at]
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
    rubric = next(iter(Rubric.objects.raw(RUBRIC, [queue.project, version or queue.rubric_version])), None)
    if rubric is None:
        raise BadInput(f"The rubric has no version {version}.")
    check_grade(rubric, grade)
    return rubric


def _labels_given(queue: LockedQueue, member: Member, pair: Pair) -> list[Label]:
    ids = [pk for (pk,) in queue.run(EARLIER, member=member.pk, pair=pair.pk)]
    return list(Label.objects.filter(pk__in=ids).order_by("pk")) if ids else []


def _end(label: Label, ending: Ending) -> None:
    label.ended_at, label.ending = timezone.now(), ending
    label.save()
