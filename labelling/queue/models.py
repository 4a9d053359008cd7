from django.db import models

from labelling.gold.models import Gold
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.team.models import Member

MAX_OVERLAP = 100
USUAL_RESERVATION_MINUTES, MAX_RESERVATION_MINUTES = 10, 24 * 60
MIN_CHECK_EVERY, USUAL_CHECK_EVERY, MAX_CHECK_EVERY = 2, 10, 1000


class Reason(models.IntegerChoices):
    """Why people are asked to label a pair. The lowest comes first."""

    SAMPLE = 0, "Calibration sample"
    CHECK = 1, "Checks on the judge"
    HOLE = 2, "Holes"
    PRACTICE = 3, "Practice set"
    POOL = 4, "The whole pool"


class Queue(models.Model):
    """A project's queue settings. This row is locked while the queue changes."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="queue")
    # Labels wanted for each pair of the pool, also those pooled later. 0 while the pool isn't queued.
    overlap = models.PositiveSmallIntegerField(db_default=0)
    reservation_minutes = models.PositiveSmallIntegerField(
        default=USUAL_RESERVATION_MINUTES, db_default=USUAL_RESERVATION_MINUTES
    )
    # One pair in about this many is a gold check.
    check_every = models.PositiveSmallIntegerField(default=USUAL_CHECK_EVERY, db_default=USUAL_CHECK_EVERY)
    # Goes up with every change to the queue. Updating it is also what locks the queue.
    version = models.BigIntegerField(db_default=0, db_column="turn")


class LabelRequest(models.Model):
    """A request for so many labels on one pair, for one reason."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_requests", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="label_requests", db_index=False)
    reason = models.SmallIntegerField(choices=Reason)
    overlap = models.SmallIntegerField()
    # The labels still wanted, and how many of those nobody has reserved.
    missing = models.SmallIntegerField()
    free = models.SmallIntegerField()
    # The queue is ordered by the next three fields, lowest first.
    # Each reason has two priorities: twice its number for a request that was reopened, else one more.
    priority = models.SmallIntegerField(db_column="lane")
    # The queue's version when the request last gained a free place, or 0 if it never has.
    reopened_in = models.BigIntegerField(db_column="turn")
    # Puts better ranks first, and keeps the pairs of one query together.
    place = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "reason"], name="one_request_a_reason")]
        indexes = [
            models.Index(
                fields=["project", "priority", "reopened_in", "place", "pair", "free"],
                condition=models.Q(free__gt=0),
                name="request_in_order",
            ),
            models.Index(fields=["project", "reason", "missing"], name="request_progress"),
        ]


class State(models.TextChoices):
    HELD = "held"
    LAPSED = "lapsed"
    SKIPPED = "skipped"
    ANSWERED = "answered"


class Reservation(models.Model):
    """A pair assigned to a member.

    The row stays after the reservation runs out, so that a late answer is still accepted.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="reservations", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="reservations", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="reservations", db_index=False)
    state = models.CharField(max_length=8, choices=State)
    # In seconds since the epoch, and set only while the pair is held.
    held_until = models.FloatField(null=True)
    # A member's pairs come in this order.
    position = models.BigIntegerField()
    # What they were last shown, for an answer that doesn't say.
    rubric_version = models.PositiveIntegerField()
    revision = models.PositiveIntegerField()
    gold = models.ForeignKey(Gold, models.SET_NULL, null=True, related_name="reservations", db_index=False)
    # Whoever trained on a pair has been told its grade, so their answer is kept here and is never a label.
    training = models.BooleanField(default=False)
    training_grade = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pair", "member"], name="one_reservation_a_member"),
            models.CheckConstraint(
                condition=models.Q(state=State.HELD, held_until__isnull=False)
                | ~models.Q(state=State.HELD) & models.Q(held_until=None),
                name="held_for_a_time",
            ),
        ]
        indexes = [
            models.Index(fields=["member", "state"], name="reservation_by_state"),
            models.Index(
                fields=["project", "held_until"],
                condition=models.Q(held_until__isnull=False),
                name="reservation_by_expiry",
            ),
            models.Index(fields=["gold"], condition=models.Q(gold__isnull=False), name="reservation_of_gold"),
        ]


class MemberQueueState(models.Model):
    """A member's position in the queue, and when their next gold check is due."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="queue_state")
    # For each priority, the `reopened_in` and `place` before which no request is left for this member.
    bookmarks = models.JSONField(default=dict)
    pairs_assigned = models.BigIntegerField(default=0, db_column="given")
    # The next gold check is due when `pairs_assigned` reaches this.
    check_at = models.BigIntegerField(default=3)

    class Meta:
        db_table = "labelling_desk"
