"""Changes what the queue asks for. Pages and the API change a large pool's queue as a job."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import groupby
from typing import Any

import polars as pl
from django.db.models import Exists, OuterRef, Q

from core.errors import BadInput, Refused
from core.frames import long_list
from core.planner import analyze_if_stale
from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.gold.review import update_failing_members
from labelling.projects.models import Project
from labelling.queue.lock import lock_queue
from labelling.queue.models import MAX_OVERLAP, LabelRequest, Queue, Reason, State
from labelling.queue.notices import announcing_work
from labelling.queue.pacing import write_batches
from labelling.queue.requests import add_pool_requests, add_requests, clear_bookmarks, recount
from labelling.queue.selectors import queue_settings

# More pairs than this take longer to queue than a page may, or than an annotator should wait.
AT_ONCE_PAIRS = 20_000
OnProgress = Callable[[int, int], object]


def request_labels(
    *,
    project: Project,
    pair_ids: Iterable[int],
    overlap: int,
    reason: Reason,
    batches: Mapping[int, int] | None = None,
) -> None:
    """Queues pairs for `overlap` labels each.

    Asking again changes nothing, and never lowers a pair's overlap. `batches` gives each of a sample's
    pairs a number, and the lowest are handed out first.
    """
    _check_overlap(overlap)
    pairs = list(pair_ids)
    with lock_queue(project.pk) as queue, announcing_work(project, reason):
        for batch, ids in groupby(pairs, key=lambda pair: batches[pair] if batches else 0):
            add_requests(queue, list(ids), overlap=overlap, reason=reason, batch=batch)
        analyze_if_stale(project.label_requests.all())
        recount(queue, pairs)
        clear_bookmarks(queue)


def withdraw_requests(*, project: Project, reason: Reason, only: Q | None = None) -> None:
    """Removes the requests that were made for one reason, or `only` some of them.

    A pair stays queued for any other reason that it has.
    """
    if reason == Reason.POOL:
        configure_queue(project=project, overlap=0)
    requests = LabelRequest.objects.filter(only or Q(), project=project, reason=reason)
    for part in write_batches(requests.count()):
        with lock_queue(project.pk) as queue:
            # Another lead may have queued the pool again meanwhile.
            if reason != Reason.POOL or not queue.overlap:
                LabelRequest.objects.filter(pk__in=requests.values("pk")[: part.stop - part.start]).delete()


def drop_requests_outside_pool(project: Project) -> None:
    """Stops asking for labels on pairs that have left the pool, unless a check or a hole wants them."""
    for_the_pool = Q(reason__in=[Reason.SAMPLE, Reason.PRACTICE, Reason.POOL]) | Q(pair__query__text="")
    outside = project.label_requests.filter(for_the_pool, pair__pooled_in=None)
    ids = list(outside.values_list("pk", flat=True))
    for part in write_batches(len(ids)):
        with lock_queue(project.pk):
            LabelRequest.objects.filter(pk__in=long_list(pl.Series(ids[part]))).delete()
    with lock_queue(project.pk):
        unwanted = ~Exists(LabelRequest.objects.filter(pair=OuterRef("pair")))
        held = project.reservations.filter(unwanted, held_until__isnull=False, pair__pooled_in=None)
        held.update(state=State.LAPSED, held_until=None)


def queue_pool(*, project: Project, overlap: int, on_progress: OnProgress | None = None) -> None:
    """Queues the whole pool for `overlap` labels a pair, including pairs that are pooled later."""
    _check_overlap(overlap)
    if not project.pairs.pooled().exists():
        raise Refused("The pool is empty, so there is nothing to queue. Load runs and pool them first.")
    with lock_queue(project.pk) if project.pool_size <= AT_ONCE_PAIRS else nullcontext():
        configure_queue(project=project, overlap=overlap)
        refresh_queue(project=project, on_progress=on_progress)


def refresh_queue(
    *, project: Project, pair_ids: Iterable[int] | None = None, on_progress: OnProgress | None = None
) -> None:
    """Brings the queue up to date after a change to the pool, labels, documents, rubric or members."""
    with lock_queue(project.pk) as first:
        update_failing_members(first, project)
        clear_bookmarks(first)
    if pair_ids is None:
        rows = (
            project.pairs.values_list("pk") if first.overlap else project.label_requests.values_list("pair")
        )
        pair_ids = (pk for (pk,) in rows.iterator())
    pairs = sorted(pair_ids)
    with announcing_work(project, Reason.POOL) if first.overlap else nullcontext():
        for part in write_batches(len(pairs)):
            with lock_queue(project.pk) as queue:
                if queue.overlap:
                    add_pool_requests(queue, pairs[part])
                    analyze_if_stale(project.label_requests.all())
                # Reopened requests all get the same version, which keeps them in order of rank.
                recount(replace(queue, version=first.version), pairs[part])
                clear_bookmarks(queue)
            if on_progress:
                on_progress(part.stop, len(pairs))


def configure_queue(*, project: Project, **settings: int) -> None:
    """Changes `reservation_minutes`, `check_every` or `overlap`.

    A new overlap applies from the next refresh.
    """
    with lock_queue(project.pk):
        Queue.objects.filter(project=project).update(**settings)


def _check_overlap(overlap: int) -> None:
    if not 1 <= overlap <= MAX_OVERLAP:
        raise BadInput(f"The overlap must be from 1 to {MAX_OVERLAP} labels a pair, not {overlap}.")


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
