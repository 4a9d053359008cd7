from django.db import models

from calibration.judges.models import Fingerprint


class CanarySet(models.Model):
    """The canaries' own text, so that they stay the same when documents are edited."""

    fingerprint = models.ForeignKey(Fingerprint, models.CASCADE, related_name="canary_sets")
    # A list of {"question": the fields of a Question, "grade": the first answer, or None}.
    canaries = models.JSONField()
