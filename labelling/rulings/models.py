from django.db import models

from labelling.annotating.models import Ending
from labelling.corpus.counting import AnswerQuerySet
from labelling.pool.models import Pair
from labelling.rubrics.models import Rubric
from labelling.team.models import Member


class RulingQuerySet(AnswerQuerySet["Ruling"]):
    pass


class Ruling(models.Model):
    """A lead's final grade for a pair. Like a label, it is ended and never overwritten."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="rulings")
    member = models.ForeignKey(Member, models.CASCADE, related_name="rulings")
    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="rulings")
    # The project's revision when the text was shown.
    revision = models.PositiveIntegerField(db_default=0, default=0)
    grade = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=7, choices=Ending, blank=True, db_default="")
    withdrawn_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="withdrawn_rulings")

    objects = RulingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pair", "rubric", "revision"],
                condition=models.Q(ended_at=None),
                name="one_current_ruling",
            )
        ]

    @property
    def grade_name(self) -> str:
        return f"{self.grade} {self.rubric.grade_names[self.grade]}"


class DraftExample(models.Model):
    """A ruled pair that will become an example in the next rubric version, so many can share one version."""

    ruling = models.OneToOneField(Ruling, models.CASCADE, related_name="draft_example")
    text = models.TextField()
