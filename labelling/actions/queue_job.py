"""Changes the whole queue for pages and the API: at once in a small pool, and otherwise as a job."""

from typing import Any

from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.actions.queue import AT_ONCE_PAIRS, queue_pool, refresh_queue
from labelling.models.project import Project
from labelling.selectors.queue import queue_settings


def start_queueing(*, project: Project, overlap: int, done_url: str = "") -> Job | None:
    if project.pool_size <= AT_ONCE_PAIRS:
        queue_pool(project=project, overlap=overlap)
        return None
    return start_job(
        task=queue_in_background,
        scope=project.slug,
        title="Queue the pool",
        arguments={"overlap": overlap},
        done_url=done_url,
        key="queue",
        runs_to_end=True,
    )


def start_refreshing(*, project: Project) -> Job | None:
    """Refreshes the queue, as a job if the pool is large.

    Call it in the transaction that made the queue out of date, so that a crash can't leave it so.
    """
    if project.pool_size <= AT_ONCE_PAIRS or not queue_settings(project).overlap:
        refresh_queue(project=project)
        return None
    title = "Bring the queue up to date"
    return start_job(
        task=queue_in_background, scope=project.slug, title=title, arguments={}, runs_to_end=True
    )


def queue_in_background(work: Work) -> dict[str, Any]:
    project, change = (
        Project.objects.get(slug=work.job.scope),
        queue_pool if work.arguments else refresh_queue,
    )
    change(
        project=project, on_progress=lambda done, total: work.report(done=done, total=total), **work.arguments
    )
    return {"summary": f"Queued {project.pool_size:,} pairs."}
