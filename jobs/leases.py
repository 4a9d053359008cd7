"""Who holds which chunk, and until when. Times come from the database, so machines' clocks may differ."""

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


def claim(job: Job, holder: str, *, closing: bool) -> Chunk | None:
    if closing and job.chunks.filter(closing=False).exists():
        return None
    free = job.chunks.filter(holder="", closing=closing).order_by("pk")
    while chunk := free.first():
        if free.filter(pk=chunk.pk).update(holder=holder, lease_until=Now() + LEASE):
            return chunk
    return None


def renew(held: QuerySet[Chunk]) -> int:
    return held.update(lease_until=Now() + LEASE, overdue=False)


def release(held: QuerySet[Chunk], *, lost: bool = False) -> None:
    held.update(holder="", lease_until=None, overdue=False, times_lost=F("times_lost") + int(lost))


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
