from django.db import models
from django.urls import reverse

from calibration.gate.models import FreezeCheck
from evaluation.numbering import Numbered
from labelling.projects.models import Project


class RankingCheckManager(models.Manager["RankingCheck"]):
    def get_queryset(self) -> models.QuerySet["RankingCheck"]:
        return super().get_queryset().select_related("record__freeze__fingerprint__judge")


class RankingCheck(Numbered):
    """Asks whether a frozen judge orders systems as people do. The result is on the freeze's `record`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="ranking_checks")
    record = models.OneToOneField(FreezeCheck, models.CASCADE, related_name="+")
    # The `systems`, `known` orders and `metric` that it was asked about.
    question = models.JSONField(default=dict)
    # The pairs that people must label before it can finish. It is null once it has finished.
    waits_for = models.JSONField(null=True)

    objects = RankingCheckManager()

    def get_absolute_url(self) -> str:
        return reverse("ranking-check", args=[self.project.slug, self.number])

    @property
    def judge(self) -> str:
        return self.record.freeze.fingerprint.judge.name
