from django.db import models

from calibration.models.sample import Sample
from labelling.models.project import Project


class Verdict(models.TextChoices):
    PASS = "pass", "Passed"
    FAIL = "fail", "Failed"
    PEOPLE_DISAGREE = "people_disagree", "People disagree"
    MORE_LABELS = "more_labels", "Needs more labels"
    # Never stored: these two describe a calibration whose own verdict has been overtaken.
    SUSPENDED = "suspended", "Suspended"
    OUT_OF_DATE = "out_of_date", "Out of date"


class Calibration(models.Model):
    """One judge's trial against people on a sealed sample."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="calibrations")
    fingerprint = models.ForeignKey("calibration.Fingerprint", models.CASCADE, related_name="calibrations")
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="calibrations")
    # The k-th judge tried on a sample gets 1/k² of the risk. It is numbered at its first look, not before.
    attempt = models.PositiveIntegerField(null=True)
    # The fields of `calibration.stats.gate.Thresholds`, fixed at the first look.
    thresholds = models.JSONField()
    # Whose labels the verdict rests on.
    people = models.ManyToManyField("labelling.Member", related_name="calibrations")
    verdict = models.CharField(max_length=15, choices=Verdict, default=Verdict.MORE_LABELS)
    sentence = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Why its verdict no longer holds, so that the same judge may be tried again.
    voided = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sample", "attempt"], name="one_calibration_an_attempt"),
            models.UniqueConstraint(
                fields=["sample", "fingerprint"],
                condition=models.Q(voided=""),
                name="one_standing_calibration",
            ),
        ]


class Look(models.Model):
    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="looks")
    # Its place in `LOOKS`.
    index = models.PositiveSmallIntegerField()
    # A list of {"query", "document", "people": {name: grade}, "judge": grade or None}, in the order drawn.
    evidence = models.JSONField()
    # The fields of `calibration.stats.gate.Decision`.
    decision = models.JSONField()
    # Pairs that people couldn't tell, each replaced by the next.
    replaced = models.PositiveIntegerField()
    pool_round = models.PositiveIntegerField()
    pool_size = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["calibration", "index"], name="one_look_an_index")]
        ordering = ["index"]
