from collections.abc import Callable

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from core.errors import Failure
from jobs.actions.end import end_job
from jobs.models.job import RESUMABLE, STOPPED_STATUS, UNFINISHED, Job, State
from jobs.wake import wake_workers


@transaction.atomic
def pause_job(*, job: Job) -> Job:
    _require_stoppable(job)
    changed = end_job(job=job, state=State.PAUSED, exit_status=STOPPED_STATUS)
    return _require(job, changed, State.PAUSED, "paused")


@transaction.atomic
def cancel_job(*, job: Job, message: str = "") -> Job:
    """End the job for good. What it has stored is kept."""
    _require_stoppable(job)
    changed = end_job(
        job=job, state=State.CANCELLED, message=message, exit_status=STOPPED_STATUS, only_from=UNFINISHED
    )
    return _require(job, changed, State.CANCELLED, "cancelled")


@transaction.atomic
def resume_job(*, job: Job, background: bool = True) -> Job:
    changed = Job.objects.filter(pk=job.pk, state__in=RESUMABLE).update(
        state=State.WAITING,
        message="",
        exit_status=None,
        ended=None,
        background=background,
        rate_at=timezone.now(),
        rate_done=F("done"),
    )
    if changed:
        job.chunks.filter(times_lost__gt=0).update(times_lost=0)
        if background:
            wake_workers(job)
    job.refresh_from_db()
    return job if job.active else _require(job, False, State.WAITING, "resumed")


CONTROLS: dict[str, Callable[..., Job]] = {"pause": pause_job, "resume": resume_job, "cancel": cancel_job}


def _require_stoppable(job: Job) -> None:
    job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))
    if job.active and not job.stoppable:
        raise Failure(f"Job {job.pk} has begun, and runs to its end: half of it would be of no use.")


def _require(job: Job, changed: bool, wanted: State, verb: str) -> Job:
    job.refresh_from_db()
    if not changed and job.state != wanted:
        raise Failure(f"Job {job.pk} can't be {verb}: its state is “{job.state}”.")
    return job
