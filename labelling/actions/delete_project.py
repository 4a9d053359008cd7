"""Deletes a project.

It is renamed at once so that nobody can open it, and a job then erases its rows in short transactions.
"""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import ForeignObjectRel, Model, QuerySet
from django.utils import timezone

from core.errors import BadInput, Refused
from jobs.actions import start_job
from jobs.models import ACTIVE, Job
from jobs.work import Work
from labelling.actions.bulk import delete_rows
from labelling.models.project import DELETED, Project

ROWS_AT_ONCE = 10_000


@transaction.atomic
def delete_project(*, project: Project, confirm: str, background: bool = True) -> Job:
    """Hides a project and starts the job that erases it.

    `confirm` is the project's slug, as the user typed it. Accounts and endpoints stay.
    """
    if confirm.strip() != project.slug:
        raise BadInput(f"Nothing was deleted. To delete this project, confirm with “{project.slug}”.")
    jobs = Job.objects.filter(scope=project.slug)
    busy = (
        jobs.filter(state__in=ACTIVE).first() or jobs.filter(chunks__lease_until__gt=timezone.now()).first()
    )
    if busy:
        raise Refused(f"Job {busy.pk} ({busy}) is at work on this project. Cancel it, or let it end, first.")
    jobs.delete()
    Project.objects.filter(pk=project.pk).update(slug=f"{DELETED}{project.pk}")
    project.members.update(removed_at=timezone.now())
    return start_job(
        task=erase, scope=DELETED, title="Erase the project", arguments={}, background=background
    )


def erase(work: Work) -> dict[str, Any]:
    """Erases every deleted project, so one that an earlier job left half done goes too."""
    deleted = list(Project.objects.filter(slug__startswith=DELETED).values_list("pk", flat=True))
    for rows in _dependents_first(Project.objects.filter(pk__in=deleted)):
        keys = list(rows.values_list("pk", flat=True))
        for start in range(0, len(keys), ROWS_AT_ONCE):
            if work.should_stop():
                return {}
            work.advance(delete_rows(rows.model, keys[start : start + ROWS_AT_ONCE]))
    return {"summary": "Erased."}


def _dependents_first(rows: QuerySet[Any]) -> Iterator[QuerySet[Model]]:
    if not rows.exists():
        return
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            dependents = relation.field.model._base_manager.order_by()
            yield from _dependents_first(dependents.filter(**{f"{relation.field.name}__in": rows}))
    yield rows
