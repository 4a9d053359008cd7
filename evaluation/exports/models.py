from django.db import models

from calibration.gate.models import Freeze
from labelling.projects.models import Project


class Export(models.Model):
    """A file that was handed out. A row for each freeze that gave grades, else that stood, else none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    freeze = models.ForeignKey(Freeze, models.CASCADE, null=True, related_name="exports")
    # The file's SHA-256, in hexadecimal.
    digest = models.CharField(max_length=64)
    format = models.CharField(max_length=20)
    source = models.CharField(max_length=6)
    # The grades in the whole file, and those of them that this freeze gave.
    grades = models.PositiveIntegerField()
    judged = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["freeze", "digest", "format", "source"], name="one_export_a_file")
        ]
