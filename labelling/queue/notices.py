"""Tells people when there is something to label."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.urls import reverse

from core.wording import counted
from labelling.notifications.models import Event
from labelling.notifications.sending import channels_for, notify
from labelling.projects.models import Project
from labelling.queue.models import Queue, Reason


@contextmanager
def announcing_work(project: Project, reason: Reason) -> Iterator[None]:
    """Notifies if the block leaves pairs waiting for this reason, where there were none before."""
    waiting = project.label_requests.filter(reason=reason, missing__gt=0)
    was_idle = channels_for(project, Event.WORK_WAITING) and not waiting.exists()
    yield
    if was_idle and (pairs := waiting.count()):
        notify(
            project=project,
            event=Event.WORK_WAITING,
            key=f"{reason.name} {Queue.objects.get(project=project).version}",
            text=f"People's labels are wanted on {counted(pairs, 'pair')}.",
            path=reverse("label", args=[project.slug]),
        )
