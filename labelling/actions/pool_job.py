"""Builds the pool for pages and the API: at once if it is small, and otherwise as a job."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse

from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.actions.pool import Pooled, build_pool
from labelling.models.project import Project

AT_ONCE_RESULTS = 50_000


def start_pooling(*, project: Project, depth: int) -> Pooled | Job:
    if project.pool_size + sum(run.result_count for run in project.runs.all()) <= AT_ONCE_RESULTS:
        return build_pool(project=project, depth=depth)
    return start_job(
        task=pool_in_background,
        scope=project.slug,
        key="pool",
        runs_to_end=True,
        title=f"Pool the runs' top {depth}",
        arguments={"depth": depth},
        done_url=reverse("project", args=[project.slug]),
    )


def pool_in_background(work: Work) -> dict[str, Any]:
    pooled = build_pool(
        project=Project.objects.get(slug=work.job.scope),
        depth=work.arguments["depth"],
        on_step=lambda step, done, total: work.report(done, total, step=step),
    )
    return asdict(pooled) | {"summary": " ".join([pooled.summary, *pooled.notes])}
