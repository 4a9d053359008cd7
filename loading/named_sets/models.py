from django.db import models

from labelling.projects.models import Project


class NamedQuerySet(models.Model):
    """Queries kept under a name. It is never edited, so that scores pinned to it stay comparable."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="named_sets", db_index=False)
    name = models.SlugField(max_length=60, db_index=False)
    # Primary keys, since a query that was known only by its text may be given an id later.
    query_ids = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "evaluation"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_query_set_a_name")]
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return len(self.query_ids)
