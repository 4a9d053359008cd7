from django.db import models

from labelling.models.gold import Gold
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.models.project import Project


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
    """A member's position in the queue, and how they are doing on gold checks."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="queue_state")
    # For each priority, the `reopened_in` and `place` before which no request is left for this member.
    bookmarks = models.JSONField(default=dict)
    pairs_assigned = models.BigIntegerField(default=0, db_column="given")
    # The next gold check is due when `pairs_assigned` reaches this.
    check_at = models.BigIntegerField(default=3)
    # Whether they miss too many gold checks for their labels to fill a request.
    failing = models.BooleanField(default=False)

    class Meta:
        db_table = "labelling_desk"
