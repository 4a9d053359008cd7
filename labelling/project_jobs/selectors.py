"""What a project's jobs have cost, and the budgets that they were given."""

from collections.abc import Callable
from typing import Any

from django.db.models import FloatField, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from jobs.models import Job
from jobs.spending import limits_of
from jobs.tasks import task_name
from labelling.projects.models import Project


def project_spend(project: Project) -> float:
    """US dollars for all the calls of the project's jobs, where the model's price is known."""
    jobs = Job.objects.filter(scope=project.slug)
    return float(jobs.aggregate(total=Sum(Cast(KT("sums__spend"), FloatField()), default=0.0))["total"])


def last_budget(project: Project, task: Callable[..., Any]) -> dict[str, float]:
    """The limits and concurrency of the project's newest job of this kind, for a form to start from."""
    job = Job.objects.filter(scope=project.slug, task=task_name(task)).first()
    if job is None:
        return {}
    concurrency = job.arguments.get("concurrency")
    return limits_of(job) | ({"concurrency": concurrency} if concurrency else {})
