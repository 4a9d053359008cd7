from django.db import models

from labelling.corpus.models import Query
from labelling.projects.models import Project


class QuerySetKind(models.TextChoices):
    LOG = "log", "Sampled from a log"
    SYNTHETIC = "synthetic", "Written by a model"


class ListedQuerySets(models.Manager["QuerySetRecord"]):
    def get_queryset(self) -> models.QuerySet["QuerySetRecord"]:
        return super().get_queryset().filter(listed=True)


class QuerySetRecord(models.Model):
    """How some of a project's queries were chosen, so that the choice can be defended and made again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="query_sets")
    kind = models.CharField(max_length=10, choices=QuerySetKind)
    settings = models.JSONField()
    # A list of {"id", "text", "tag"}, with the log's "searches" or the "document" that it was written from.
    queries = models.JSONField(default=list)
    summary = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # False while a model is still writing it, and once it has been removed.
    listed = models.BooleanField(default=True, db_default=True)

    objects = ListedQuerySets()
    with_unlisted = models.Manager["QuerySetRecord"]()

    class Meta:
        app_label = "labelling"


class InteractionLog(models.Model):
    """The log that a project's qrels are cross-checked against. Loading another replaces it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="interaction_log")
    settings = models.JSONField()
    summary = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "evaluation"


class InteractionLabel(models.Model):
    """What searchers did with a pair. It is no rater's label, and nothing that makes qrels reads it."""

    log = models.ForeignKey(InteractionLog, models.CASCADE, related_name="labels", db_index=False)
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    document = models.TextField()
    # True where searchers chose it often enough, and False where they met it that often and never did.
    chosen = models.BooleanField()
    interactions = models.PositiveBigIntegerField()

    class Meta:
        app_label = "evaluation"
        constraints = [
            models.UniqueConstraint(fields=["log", "query", "document"], name="one_interaction_label")
        ]
