from typing import ClassVar

from django.db import models
from django.urls import reverse

from calibration.gate.models import FreezeCheck


class RankingCheckManager(models.Manager["RankingCheck"]):
    def get_queryset(self) -> models.QuerySet["RankingCheck"]:
        checks = super().get_queryset().filter(kind="ranking")
        return checks.select_related("freeze__project", "freeze__fingerprint__judge")


class RankingCheck(FreezeCheck):
    """The checks of a freeze that ask whether its judge orders systems as people do."""

    objects: ClassVar[RankingCheckManager] = RankingCheckManager()

    class Meta:
        proxy = True
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("ranking-check", args=[self.freeze.project.slug, self.pk])

    @property
    def judge(self) -> str:
        return self.freeze.fingerprint.judge.name
