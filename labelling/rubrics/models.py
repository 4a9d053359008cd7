from django.db import models

from labelling.projects.models import Project
from labelling.rubrics.text import gains_of


class RubricQuerySet(models.QuerySet["Rubric"]):
    def in_force(self) -> "RubricQuerySet":
        """The versions whose grades mean the same as those of their project's newest."""
        newest = Rubric.objects.filter(project=models.OuterRef("project")).order_by("-version")
        return self.filter(meaning=models.Subquery(newest.values("meaning")[:1]))


class Rubric(models.Model):
    """One version of the instructions. Only its gains ever change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rubrics")
    version = models.PositiveIntegerField()
    instructions = models.TextField(blank=True)
    # A list of {"name", "description", "example"} with an optional "gain"; a grade is its place in the list.
    grades = models.JSONField()
    relevant_from = models.PositiveSmallIntegerField()
    # The first version in which the grades meant what they do in this one. Labels count across such versions.
    meaning = models.PositiveIntegerField(default=1)
    # The earlier version that this one brings back word for word, so that its freezes hold again.
    repeats = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RubricQuerySet.as_manager()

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
