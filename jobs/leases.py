"""Who holds which chunk, and until when. Times come from the database, so machines' clocks may differ."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from jobs.models import ACTIVE, STOPPED_STATUS, Chunk, Job, State

LEASE = timedelta(seconds=3)
GRACE = timedelta(seconds=2)
MOST_LOSSES = 6


def claimable_jobs() -> QuerySet[Job]:
    """Active jobs with a free chunk, or with only the closing one left."""
    chunks = Chunk.objects.filter(job=OuterRef("pk"))
    free = Exists(chunks.filter(holder="", closing=False))
    closable = Exists(chunks.filter(holder="", closing=True)) & ~Exists(chunks.filter(closing=False))
    return Job.objects.filter(Q(free) | Q(closable), state__in=ACTIVE)


@dataclass(frozen=True)
class CeleryWorker:
    """One Celery worker with all its processes, which learn of each other's work from the leases."""

    id: str
    processes: int

    def claimable_jobs(self) -> QuerySet[Job]:
        """The jobs that this worker may take a piece of.

        It does one piece of a job at a time, so that a job's concurrency applies to each worker. Chunked
        jobs can last for hours, so they may fill only three quarters of its processes.
        """
        held = Chunk.objects.filter(lease_until__isnull=False, worker=self.id).values("job")
        jobs = claimable_jobs().filter(background=True).exclude(pk__in=held)
        if Job.objects.filter(pk__in=held, chunked=True).count() >= max(self.processes * 3 // 4, 1):
            return jobs.filter(chunked=False)
        return jobs

    def may_take(self, job: Job) -> bool:
        """Whether the job is claimable. Call it in the transaction that claims, so that others wait."""
        if job.chunked:
            long_jobs = Job.objects.filter(state__in=ACTIVE, chunked=True).order_by("pk")
            list(long_jobs.select_for_update(no_key=True).values("pk"))
        return self.claimable_jobs().filter(pk=job.pk).exists()


def claim(job: Job, holder: str, *, closing: bool, worker: CeleryWorker | None = None) -> Chunk | None:
    if closing and job.chunks.filter(closing=False).exists():
        return None
    free = job.chunks.filter(holder="", closing=closing).order_by("pk")
    while chunk := free.first():
        if free.filter(pk=chunk.pk).update(
            holder=holder, worker=worker.id if worker else "", lease_until=Now() + LEASE
        ):
            return chunk
    return None


def renew(held: QuerySet[Chunk]) -> int:
    return held.update(lease_until=Now() + LEASE, overdue=False)


def release(held: QuerySet[Chunk], *, lost: bool = False) -> None:
    held.update(holder="", worker="", lease_until=None, overdue=False, times_lost=F("times_lost") + int(lost))


def sweep() -> None:
    """Take back the chunks of workers that have died.

    A long write to SQLite keeps a living worker from renewing its leases. So a lease that has run out is
    first marked, which proves that the database can be written, and is taken only if it runs out again.
    """
    run_out = Chunk.objects.filter(lease_until__lt=Now())
    if not run_out.exists():
        return
    run_out.filter(overdue=False).update(overdue=True, lease_until=Now() + GRACE)
    lost = run_out.filter(overdue=True)
    for job in Job.objects.filter(pk__in=lost.values("job")):
        chunks = lost.filter(job=job)
        if chunks.filter(times_lost__gte=MOST_LOSSES - 1).exists():
            reason = (
                f"Workers died or lost the database {MOST_LOSSES} times on one part of this job. "
                "They may be short of memory."
            )
            job.end(State.STOPPED, message=reason, exit_status=STOPPED_STATUS)
        release(chunks, lost=True)
