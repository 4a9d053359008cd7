from django.db import models

from calibration.judges.models import Fingerprint


class Probing(models.Model):
    """One round of the probes. It belongs to a fingerprint, so it may come before the freeze."""

    fingerprint = models.ForeignKey(Fingerprint, models.CASCADE, related_name="probings")
    # A list of the fields of `calibration.lab.probes.ProbeRate`.
    rates = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def summary(self) -> str:
        return " ".join(rate["sentence"] for rate in self.rates)
