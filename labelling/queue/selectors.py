from dataclasses import dataclass
from math import ceil
from time import time

from django.db.models import Count

from labelling.annotating.models import Label
from labelling.projects.models import Project
from labelling.queue.models import Queue, Reason, State
from labelling.queue.picking import count_available
from labelling.team.models import Member

COUNTED_EXACTLY = 5000


@dataclass
class ReasonProgress:
    reason: Reason
    pairs: int = 0
    done: int = 0
    labels_missing: int = 0

    @property
    def code(self) -> str:
        return self.reason.name.lower()

    @property
    def waiting(self) -> int:
        return self.pairs - self.done


@dataclass(frozen=True)
class OwnProgress:
    done: int
    left: int
    # Of those left, how many will fall to this member if the others at work keep pace.
    share: int
    skipped: int


def queue_settings(project: Project) -> Queue:
    return Queue.objects.filter(project=project).first() or Queue(project=project, overlap=0)


def queue_progress(project: Project) -> list[ReasonProgress]:
    """Returns the progress of each reason that has pairs, in the queue's order.

    A pair may count in several.
    """
    parts: dict[int, ReasonProgress] = {}
    counts = project.label_requests.values_list("reason", "missing").annotate(count=Count("*"))
    for reason, missing, count in counts.order_by("reason", "missing"):
        part = parts.setdefault(reason, ReasonProgress(Reason(reason)))
        part.pairs += count
        part.done += 0 if missing else count
        part.labels_missing += missing * count
    return list(parts.values())


def people_at_work(project: Project) -> int:
    return project.reservations.filter(held_until__gt=time()).values("member").distinct().count()


def own_progress(member: Member) -> OwnProgress:
    project, rubric = member.project, member.project.rubric
    parts = queue_progress(project)
    requests, left = count_available(member, rubric, limit=COUNTED_EXACTLY)
    if requests == COUNTED_EXACTLY:
        left = max(part.waiting for part in parts)
    left += member.reservations.filter(state=State.HELD, training=False).count()
    if member.set_aside_at:
        left = 0
    wanted = sum(part.labels_missing for part in parts)
    return OwnProgress(
        done=Label.objects.standing().filter(member=member).count(),
        left=left,
        share=min(left, ceil(wanted / max(1, people_at_work(project)))),
        skipped=member.reservations.filter(state=State.SKIPPED).count(),
    )
