from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from core.errors import BadInput
from core.wording import quoted
from evaluation.schedules.models import Schedule, ScheduledRun
from jobs.leases import LEASE
from jobs.models import ACTIVE, Job, State
from labelling.projects.models import Project


def get_schedule(project: Project, name: str) -> Schedule:
    if schedule := next((one for one in project.schedules.all() if one.name == name), None):
        return schedule
    raise BadInput(f"{project.slug} has no schedule named {quoted(name)}.")


def running_job(times: QuerySet[ScheduledRun]) -> Job | None:
    """Returns a job of these that is at work, or that a worker will take. A killed command's is neither."""
    now = timezone.now()
    attended = Q(background=True) | Q(chunks__lease_until__gt=now) | Q(created__gt=now - LEASE)
    return Job.objects.filter(attended, pk__in=times.values("job"), state__in=ACTIVE).first()


def schedule_summaries(project: Project) -> list[dict[str, Any]]:
    """Returns each schedule's settings, and what came of its last time."""
    last = ScheduledRun.objects.filter(schedule=OuterRef("pk")).values("job")[:1]
    found = list(project.schedules.select_related("engine", "query_set").annotate(last_job=Subquery(last)))
    jobs = Job.objects.in_bulk([schedule.last_job for schedule in found if schedule.last_job])
    return [_summary(schedule, jobs.get(schedule.last_job)) for schedule in found]


def summary_of(schedule: Schedule) -> dict[str, Any]:
    last = schedule.times.first()
    return _summary(schedule, last.job if last else None)


def _summary(schedule: Schedule, job: Job | None) -> dict[str, Any]:
    settings = ("name", "every", "at", "when", "depth", "metric", "limits", "next_due")
    said, tone = "It hasn't run yet.", ""
    if job and job.state == State.DONE:
        said, tone = job.result["summary"], job.result["tone"]
    elif job:
        said, tone = job.message or f"It is {job.state}.", "" if job.active else "warn"
    return {
        **{name: getattr(schedule, name) for name in settings},
        "engine": schedule.engine.name,
        "query_set": schedule.query_set.name if schedule.query_set else "",
        "paused": schedule.next_due is None,
        "last_job": job and job.pk,
        "last_result": said,
        "tone": tone,
    }
