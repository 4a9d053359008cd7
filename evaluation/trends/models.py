from django.db import models

from labelling.projects.models import Project
from loading.named_sets.models import NamedQuerySet


class TrendNote(models.Model):
    """What happened on a date, such as “new synonyms”."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trend_notes")
    date = models.DateField()
    text = models.CharField(max_length=200)

    class Meta:
        ordering = ["date", "pk"]


class TrendScoresManager(models.Manager["TrendScores"]):
    def get_queryset(self) -> models.QuerySet["TrendScores"]:
        return super().get_queryset().defer("scores", "checksums")


class TrendScores(models.Model):
    """Every dated run's score on every query, for one metric. It can always be worked out again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trend_scores", db_index=False)
    metric = models.CharField(max_length=120)
    query_set = models.ForeignKey(NamedQuerySet, models.CASCADE, null=True, related_name="+")
    # What it was worked out from, as `evaluation.trends.inputs` records that. Null until it first has been.
    inputs = models.JSONField(null=True)
    # A number for each query that changes with its labels, so that only those queries are scored again.
    checksums = models.JSONField(default=dict)
    # Parquet, in the columns of `evaluation.trends.statistics.SCORES`.
    scores = models.BinaryField(default=b"")
    # For each run, by its id, how it differs from its system's run before.
    changes = models.JSONField(default=dict)
    # What `last_written` said when a worker last looked. Null for a small trend, which is scored as it opens.
    checked = models.JSONField(null=True)
    opened_on = models.DateField()

    objects = TrendScoresManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "metric", "query_set"], name="one_trend_a_set"),
            models.UniqueConstraint(
                fields=["project", "metric"], condition=models.Q(query_set=None), name="one_trend_a_metric"
            ),
        ]
