from django.db import models

from calibration.judges.backends import BACKENDS, JudgeBackend
from calibration.models.endpoint import Endpoint


class Judge(models.Model):
    """One version of a judge. An edit that could change a grade makes the next."""

    project = models.ForeignKey("labelling.Project", models.CASCADE, related_name="judges")
    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices={kind: b.label for kind, b in BACKENDS.items()})
    # The model's name, `module:Class`, or the SHA-256 of the recorded grades.
    model = models.CharField(max_length=200, blank=True)
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, null=True, blank=True, related_name="judges")
    options = models.JSONField(default=dict, blank=True)
    prompt = models.TextField(blank=True)
    examples = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="one_judge_per_version"),
            models.CheckConstraint(
                condition=models.Q(kind="openai", endpoint__isnull=False)
                | (~models.Q(kind="openai") & models.Q(endpoint__isnull=True)),
                name="only_a_model_has_an_endpoint",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    @property
    def backend(self) -> JudgeBackend:
        """All that depends on the judge's kind."""
        return BACKENDS[self.kind](self)

    @property
    def description(self) -> str:
        return self.backend.description

    @property
    def spec(self) -> str:
        """The judge as `create_judge` takes it."""
        return ",".join([self.backend.spec_head, *(f"{k}={v}" for k, v in self.options.items())])


class RecordedGrade(models.Model):
    """What a recorded judge answers. It is kept by id, since its pair may be pooled later."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="recorded_grades", db_index=False)
    query = models.TextField()
    document = models.TextField()
    grade = models.SmallIntegerField()
    # The document's, when the grade was recorded: it says nothing of a later text.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "document", "query"], name="one_recorded_grade_per_pair")
        ]
