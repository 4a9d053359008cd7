from django.db import models
from django.urls import reverse

from evaluation.numbering import Numbered
from labelling.projects.models import Project


class SpotCheck(Numbered):
    """Pairs drawn for people, to correct the judge's estimate of b − a."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="spot_checks", db_index=False)
    a = models.CharField(max_length=200)
    b = models.CharField(max_length=200)
    metric = models.CharField(max_length=60)
    relevant_from = models.PositiveSmallIntegerField()
    # The rubric's gains when the pairs were drawn, if it had any.
    gains = models.JSONField(default=list)
    queries = models.PositiveIntegerField()
    # Of all that the draw depends on. Asking again gives the same draw, so nobody can draw until it suits.
    digest = models.CharField(max_length=64)
    # Lists in the order of the draw: `pair`, `weight`, `chance`, and `judge`, its grade or None.
    drawn = models.JSONField()
    # The sums of the estimator's predictors over all pairs. The first is the judge's own estimate.
    totals = models.JSONField()
    # Pairs that bear on the difference, and that nobody can label because their text isn't loaded.
    left_out = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta(Numbered.Meta):
        constraints = [
            *Numbered.Meta.constraints,
            models.UniqueConstraint(fields=["project", "digest"], name="one_spot_check_a_draw"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("spot-check", args=[self.project.slug, self.number])
