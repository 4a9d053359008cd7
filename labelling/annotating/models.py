from collections.abc import Collection
from typing import Self, TypeVar

from django.db import models
from django.utils import timezone

from labelling.pool.models import Pair
from labelling.rubrics.models import Rubric
from labelling.team.models import Member


class Origin(models.TextChoices):
    PAGE = "page"
    API = "api"
    FILE = "file"


class Ending(models.TextChoices):
    CHANGED = "changed"
    UNDONE = "undone"
    # Part of a load that is not yet stored. Nobody sees it.
    STAGED = "staged"
    # A change took it out: its load was undone, or its query removed.
    REMOVED = "removed"
    STALE = "stale", "The document's text changed"


def without_index(foreign_key: str) -> models.Expression:
    """Returns the column as an expression, so that the database doesn't use its index to filter by it."""
    return models.F(foreign_key) + 0


_Answer = TypeVar("_Answer", bound=models.Model)


class AnswerQuerySet(models.QuerySet[_Answer]):
    """Filters for labels or rulings that another condition, such as their pair, has already narrowed down.

    With a plain filter the database may read every row of the rubric or member, and do so for each pair.
    """

    def under_rubrics(self, rubric_ids: Collection[int]) -> Self:
        return self.alias(rubric_key=without_index("rubric")).filter(rubric_key__in=rubric_ids)

    def by_member(self, member_id: int) -> Self:
        return self.alias(member_key=without_index("member")).filter(member_key=member_id)


class LabelQuerySet(AnswerQuerySet["Label"]):
    def current(self) -> "LabelQuerySet":
        return self.filter(ended_at=None)

    def counting(self) -> "LabelQuerySet":
        return self.current().filter(grade__isnull=False, member__is_counted=True)


class Label(models.Model):
    """A person's answer. Its grade is never overwritten: a change ends this row and adds another."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="labels")
    member = models.ForeignKey(Member, models.CASCADE, related_name="labels")
    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="labels", db_index=False)
    # None is "can't tell".
    grade = models.PositiveSmallIntegerField(null=True)
    comment = models.TextField(blank=True, db_default="")
    seconds = models.FloatField(null=True)
    origin = models.CharField(max_length=4, choices=Origin)
    # The sender's id for this answer, so that a copy which arrives late is recognised and ignored.
    key = models.CharField(max_length=64, blank=True, db_default="")
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=7, choices=Ending, blank=True, db_default="")

    objects = LabelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pair", "member", "rubric"],
                condition=models.Q(ended_at=None),
                name="one_current_label",
            )
        ]
        # This index covers the scans behind the qrels and the disagreements, which then never read the table.
        indexes = [
            models.Index(fields=["rubric", "pair", "grade", "member", "ended_at"], name="label_by_rubric")
        ]

    @property
    def grade_name(self) -> str:
        return "Can't tell" if self.grade is None else f"{self.grade} {self.rubric.grade_names[self.grade]}"


class Occasion(models.TextChoices):
    SKIP = "skip", "Skipped it"
    TRAINING = "training", "Met it in training"


class Comment(models.Model):
    """What a member wrote about a pair when their answer made no label to hold it."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="comments")
    member = models.ForeignKey(Member, models.CASCADE, related_name="comments")
    occasion = models.CharField(max_length=8, choices=Occasion)
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
