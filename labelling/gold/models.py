from django.db import models

from labelling.pool.models import Pair
from labelling.rubrics.models import Rubric


class Gold(models.Model):
    """A practice pair with a known grade: part of the training round, or else a hidden check."""

    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="gold", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="gold")
    grade = models.PositiveSmallIntegerField()
    training = models.BooleanField(default=False)
    explanation = models.TextField(blank=True)
    # A digest of the document's text, so that the gold pair is dropped when the text changes.
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rubric", "pair"], name="one_gold_a_pair")]

    @property
    def grade_name(self) -> str:
        return f"{self.grade} {self.rubric.grade_names[self.grade]}"
