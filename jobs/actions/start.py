import json
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils import timezone

from core.errors import Failure
from jobs.actions.control import cancel_job
from jobs.leases import LEASE
from jobs.models.chunk import Chunk
from jobs.models.job import RUNS_TO_END, UNFINISHED, Job
from jobs.wake import wake_workers
from jobs.work import Work


@transaction.atomic
def start_job(
    *,
    task: Callable[[Work], dict[str, Any]],
    scope: str,
    title: str,
    arguments: dict[str, Any],
    chunks: Iterable[dict[str, Any]] = ({},),
    total: int = 0,
    done_url: str = "",
    background: bool = True,
    key: str = "",
    runs_to_end: bool = False,
) -> Job:
    """Record a job for the workers or, with `background=False`, for the caller to run.

    A scope has one unfinished job for a `key`. If that one is under way it is returned, and if it is
    paused, stopped or abandoned by its command, the new one takes its place. A task that never asks
    `should_stop` is started with `runs_to_end`, so that nobody is offered a pause that would do nothing.
    """
    job = Job(
        task=f"{task.__module__}.{task.__qualname__}",
        scope=scope,
        key=key,
        title=title,
        arguments=json.loads(json.dumps(arguments)),
        total=total,
        done_url=done_url,
        background=background,
        details={RUNS_TO_END: True} if runs_to_end else {},
    )
    while not _insert(job):
        other = Job.objects.filter(scope=scope, key=key, state__in=UNFINISHED).first()
        if other is not None and _stands_for(other, job):
            return other
        if other is not None:
            cancel_job(job=other, message="A newer job went on from here.")

    rows, count = (Chunk(job=job, data=data) for data in chunks), 0
    while batch := list(islice(rows, 500)):
        count += len(Chunk.objects.bulk_create(batch))
    Chunk.objects.create(job=job, closing=True)
    if count > 1:
        job.chunked = True
        job.save(update_fields=["chunked"])
    if background:
        wake_workers(job)
    return job


def _insert(job: Job) -> bool:
    try:
        with transaction.atomic():
            job.save()
    except IntegrityError:
        if not job.key:
            raise
        return False
    return True


def _stands_for(other: Job, wanted: Job) -> bool:
    if not other.active:
        return False
    same = other.arguments == wanted.arguments
    if not other.background:
        attended = (
            other.chunks.filter(lease_until__gt=Now()).exists() or other.created > timezone.now() - LEASE
        )
        if not attended and not (same and not wanted.background):
            return False
    if not same:
        raise Failure(
            f"Job {other.pk}, “{other.title}”, is already doing this with other settings. "
            "Wait for it, or pause or cancel it first."
        )
    return True
