"""A project goes at once, by losing its name. A job then erases its rows in short transactions."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.utils import timezone

from core.errors import BadInput, Refused
from jobs.actions import start_job
from jobs.models import ACTIVE, Job
from jobs.work import Work
from labelling.models.project import DELETED, Project

ROWS_AT_ONCE = 10_000


@transaction.atomic
def delete_project(*, project: Project, confirm: str, background: bool = True) -> Job:
    """`confirm` is the project's slug, as the user typed it. Accounts and endpoints stay."""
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
            batch = rows.model._base_manager.filter(pk__in=keys[start : start + ROWS_AT_ONCE])
            # delete() would load each row to look for dependents, and those have gone already.
            work.advance(batch._raw_delete(batch.db))
    return {"summary": "Erased."}


def _dependents_first(rows: QuerySet[Any]) -> Iterator[QuerySet[Model]]:
    if not rows.exists():
        return
    relation: Any
    for relation in get_candidate_relations_to_delete(rows.model._meta):
        dependents = relation.related_model._base_manager.order_by()
        yield from _dependents_first(dependents.filter(**{f"{relation.field.name}__in": rows}))
    yield rows
