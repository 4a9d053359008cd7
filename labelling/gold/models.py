from django.db import models

from labelling.corpus.counting import AnswerQuerySet
from labelling.pool.models import Pair
from labelling.rubrics.models import Rubric
from labelling.team.models import Member


class GoldQuerySet(AnswerQuerySet["Gold"]):
    def current(self) -> "GoldQuerySet":
        """All of them, since a gold pair that is withdrawn is deleted."""
        return self.all()


class Gold(models.Model):
    """A practice pair with a known grade: part of the training round, or else a hidden check."""

    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="gold", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="gold")
    grade = models.PositiveSmallIntegerField()
    training = models.BooleanField(default=False)
    explanation = models.TextField(blank=True)
    # The project's revision when the text was shown.
    revision = models.PositiveIntegerField(db_default=0, default=0)
    # The people whose agreed labels gave the grade, and whom it therefore can't test. None if a lead gave it.
    agreed_by = models.ManyToManyField(Member, related_name="agreed_gold")

    objects = GoldQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rubric", "pair", "revision"], name="one_gold_a_pair")]

    @property
    def grade_name(self) -> str:
        return f"{self.grade} {self.rubric.grade_names[self.grade]}"
