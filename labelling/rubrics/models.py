from django.db import models

from labelling.projects.models import Project
from labelling.rubrics.text import gains_of


class Rubric(models.Model):
    """One version of the instructions. Once it has labels, only its gains can change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rubrics")
    version = models.PositiveIntegerField()
    instructions = models.TextField(blank=True)
    # A list of {"name", "description", "example"} with an optional "gain"; a grade is its place in the list.
    grades = models.JSONField()
    relevant_from = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_rubric_a_version")]

    @property
    def scale(self) -> range:
        return range(len(self.grades))

    @property
    def gains(self) -> tuple[float, ...]:
        return gains_of(self.grades)

    @property
    def grade_names(self) -> list[str]:
        return [grade["name"] for grade in self.grades]
