import zlib
from functools import cached_property
from typing import Any

import orjson
from django.db import models
from django.urls import reverse

from labelling.projects.models import Project


def pack(report: dict[str, Any]) -> bytes:
    return zlib.compress(orjson.dumps(report), 1)


class EvaluationManager(models.Manager["Evaluation"]):
    def get_queryset(self) -> models.QuerySet["Evaluation"]:
        return super().get_queryset().defer("packed_summary", "packed_report", "labels", "results", "holes")


class Evaluation(models.Model):
    """A report with all that it was made from, so that later labels and runs leave it as it was."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    # The first is the baseline.
    systems = models.JSONField()
    metric = models.CharField(max_length=60)
    source = models.CharField(max_length=6)
    verdict = models.TextField()
    tone = models.CharField(max_length=4, blank=True)
    freezes = models.ManyToManyField("calibration.Freeze", related_name="evaluations")
    created_at = models.DateTimeField(auto_now_add=True)

    # Compressed JSON. The summary is the report less its figures for each query, which no page needs.
    packed_summary = models.BinaryField()
    packed_report = models.BinaryField()
    # Parquet: the labels, the results that could touch a score, and the holes among them.
    labels = models.BinaryField()
    results = models.BinaryField()
    holes = models.BinaryField()

    objects = EvaluationManager()

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.project.slug, self.pk])

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self._unpack(self.packed_summary)

    def full_report(self) -> dict[str, Any]:
        return self._unpack(self.packed_report)

    def _unpack(self, packed: bytes | memoryview) -> dict[str, Any]:
        report: dict[str, Any] = orjson.loads(zlib.decompress(packed))
        report["verdict"]["caveats"][:0] = [
            {
                "kind": "withdrawn",
                "text": f"This used labels of {freeze}, which have since been withdrawn. "
                f"{freeze.suspension} Evaluate again.",
            }
            for freeze in self.freezes.filter(discredited=True)
        ]
        return report
