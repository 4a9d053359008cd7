from django.db import models

from evaluation.comparisons.models import Evaluation
from labelling.team.models import Member


class ReportLink(models.Model):
    """A link that opens one evaluation's report with no login, until it is revoked. Only a digest is kept."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="links")
    # Whom it is for, so that a lead can tell which to revoke.
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    # None if the link was made on the command line.
    made_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="report_links")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
