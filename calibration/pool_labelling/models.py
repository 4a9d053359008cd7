from django.db import models

from calibration.gate.models import Freeze
from labelling.corpus.models import Document
from labelling.pool.models import Pair


class JudgeLabelQuerySet(models.QuerySet["JudgeLabel"]):
    def current(self) -> "JudgeLabelQuerySet":
        """Those whose document still has the text that the judge saw."""
        return self.filter(revision=models.F("pair__document__revision"))

    def stale(self) -> "JudgeLabelQuerySet":
        """The others. Found from the few edited documents, which is far quicker in a large pool."""
        edited = Pair.objects.filter(document__in=Document.objects.filter(revision__gt=0))
        return self.filter(pair__in=edited).exclude(revision=models.F("pair__document__revision"))

    def released(self) -> "JudgeLabelQuerySet":
        """Those that passed a drift check, under a freeze that isn't discredited."""
        return self.filter(released=True, freeze__discredited=False)

    def counting(self) -> "JudgeLabelQuerySet":
        return self.released().current()


class JudgeLabel(models.Model):
    """A judge's grade in the pool. It needs a freeze, and is withheld until a later check passes."""

    freeze = models.ForeignKey(Freeze, models.CASCADE, related_name="labels", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="judge_labels")
    grade = models.PositiveSmallIntegerField()
    reply = models.ForeignKey("calibration.Reply", models.CASCADE, related_name="labels")
    revision = models.PositiveIntegerField(default=0)
    released = models.BooleanField(default=False)

    objects = JudgeLabelQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["freeze", "pair"], name="one_judge_label")]
        indexes = [models.Index(fields=["freeze"], condition=models.Q(released=False), name="label_withheld")]


class Ledger(models.Model):
    """What the workers of one job share: how much of its budget they have drawn, and its count of checks."""

    job = models.OneToOneField("jobs.Job", models.CASCADE, related_name="ledger")
    calls = models.FloatField(default=0)
    tokens = models.FloatField(default=0)
    cost = models.FloatField(default=0)
    checks = models.PositiveIntegerField(default=0)
