from django.db import models

from labelling.models.label import AnswerQuerySet, Ending
from labelling.models.member import Member
from labelling.models.pair import Pair
from labelling.models.rubric import Rubric


class RulingQuerySet(AnswerQuerySet["Ruling"]):
    pass


class Ruling(models.Model):
    """A lead's final grade for a pair. Like a label, it is ended and never overwritten."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="rulings")
    member = models.ForeignKey(Member, models.CASCADE, related_name="rulings")
    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="rulings")
    grade = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=7, choices=Ending, blank=True, db_default="")
    withdrawn_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="withdrawn_rulings")

    objects = RulingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pair", "rubric"], condition=models.Q(ended_at=None), name="one_current_ruling"
            )
        ]

    @property
    def grade_name(self) -> str:
        return f"{self.grade} {self.rubric.grade_names[self.grade]}"
