"""Numbers evaluations, checks and side-by-sides from 1 in each project."""

from typing import Any

from django.db import models, transaction

from labelling.projects.models import Project


class LastNumber(models.Model):
    """The last number given out, kept so that a link to a deleted result never opens another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=30)
    number = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_last_number_a_kind")]


class Numbered(models.Model):
    """A project's result. Pages, the API and commands know it by `number`, which saving it assigns."""

    project_id: int
    number = models.PositiveIntegerField(editable=False)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_%(class)s_a_number")]
        ordering = ["-pk"]

    def save(self, *arguments: Any, **options: Any) -> None:
        with transaction.atomic():
            if self.pk is None:
                last, _ = LastNumber.objects.select_for_update().get_or_create(
                    project_id=self.project_id, kind=type(self).__name__
                )
                self.number = last.number = last.number + 1
                last.save()
            super().save(*arguments, **options)
