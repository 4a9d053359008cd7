import json
from typing import Any

from django.db import models

from labelling.models.project import Project


class Document(models.Model):
    """A document. If labels name it before it is loaded, it has no body yet and stays out of the pool."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    key = models.TextField()
    # A JSON object kept as text, because PostgreSQL's jsonb would reorder the fields.
    body = models.TextField(null=True)
    # Goes up whenever the shown text changes, which makes the labels given until then stale.
    revision = models.PositiveIntegerField(db_default=0, default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_document_a_key")]
        indexes = [
            models.Index(fields=["project"], condition=models.Q(revision__gt=0), name="document_edited"),
            models.Index(fields=["project"], name="document_not_loaded", condition=models.Q(body=None)),
        ]

    @property
    def fields(self) -> dict[str, Any]:
        return json.loads(self.body) if self.body else {}
