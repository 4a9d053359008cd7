from django.db import models
from django.utils import timezone

from labelling.corpus.counting import AnswerQuerySet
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
    # A change took it out: its load was undone, or a blank withdrew it.
    REMOVED = "removed"
    # Only in what 0.1.0 stored, which kept no record of the earlier text.
    STALE = "stale", "The document's text changed"


class LabelQuerySet(AnswerQuerySet["Label"]):
    one_for_each = ("pair", "member")

    def stored(self) -> "LabelQuerySet":
        """Current and ended labels, but none of a load that is still being stored."""
        return self.exclude(ending=Ending.STAGED)

    def graded(self) -> "LabelQuerySet":
        """Those with a grade, from a member whose labels count."""
        return self.filter(grade__isnull=False, member__is_counted=True)

    def counting(self) -> "LabelQuerySet":
        return self.standing().graded()


class Label(models.Model):
    """A person's answer. Its grade is never overwritten: a change ends this row and adds another."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="labels")
    member = models.ForeignKey(Member, models.CASCADE, related_name="labels")
    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="labels", db_index=False)
    # The project's revision when the text was shown.
    revision = models.PositiveIntegerField(db_default=0, default=0)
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
                fields=["pair", "member", "rubric", "revision"],
                condition=models.Q(ended_at=None),
                name="one_current_label",
            )
        ]
        # This index covers the scans behind the qrels and the disagreements, which then never read the table.
        indexes = [
            models.Index(
                fields=["rubric", "pair", "grade", "member", "ended_at", "revision"], name="label_by_rubric"
            )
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
