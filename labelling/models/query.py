from django.db import models

from labelling.models.project import Project


class Query(models.Model):
    """A query. If labels name it before it is loaded, it has no text yet."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="queries", db_index=False)
    key = models.TextField()
    text = models.TextField(blank=True)
    description = models.TextField(blank=True, db_default="")
    narrative = models.TextField(blank=True, db_default="")
    tags = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_query_a_key")]
