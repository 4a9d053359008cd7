"""Tells people what has happened. A job does the sending, so no page or other job waits for it."""

import logging
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import Error, transaction
from django.db.models import Q
from django.utils import timezone

from core.encryption import decrypt
from core.errors import BadInput, Failure
from jobs.actions import start_job
from jobs.leases import claimable_jobs
from jobs.runner import run_job
from jobs.work import Work
from labelling.notifications.models import Channel, Event, Notification
from labelling.projects.models import Project

if TYPE_CHECKING:
    from apprise import Apprise

logger = logging.getLogger(__name__)

# No project's slug has a colon, so these jobs are listed in no project and never hold one up.
SCOPE = "notifications:"
TIMEOUT_SECONDS = 15
_queued_here = threading.Event()


def channels_for(project: Project, event: Event) -> list[Channel]:
    channels = Channel.objects.filter(Q(project=project) | Q(project=None))
    return [channel for channel in channels if event in channel.events]


def notify(*, project: Project, event: Event, key: str, text: str, path: str = "") -> None:
    """Tells the project's channels of an event, once for each `key`, with a link to the page at `path`.

    Call it in the transaction that stores what happened: if that is rolled back, nobody is told.
    """
    if not (channels := channels_for(project, event)):
        return
    with transaction.atomic():
        if Notification.objects.get_or_create(project=project, event=event, key=key)[1]:
            body = f"{text}\n{settings.PUBLIC_URL}{path}" if path else text
            _queued_here.set()
            start_job(
                task=deliver,
                scope=SCOPE,
                title="Send a notification",
                arguments={"title": f"{project}: {event.label}", "body": body},
                chunks=[{"channel": channel.pk} for channel in channels],
            )


def deliver(work: Work) -> dict[str, Any]:
    while chunk := work.claim():
        # The chunk is finished first, so that a worker which dies can't make anyone hear it twice.
        if work.finish(chunk) and (channel := Channel.objects.filter(pk=chunk.data["channel"]).first()):
            send(channel, **work.arguments)
    return {}


def deliver_waiting() -> None:
    """Sends what no worker has taken. A command calls it as it ends, since there may be no worker."""
    if _queued_here.is_set():
        _queued_here.clear()
        with suppress(Error):
            for job in claimable_jobs().filter(scope=SCOPE).order_by("pk"):
                run_job(job)


def send(channel: Channel, *, title: str, body: str) -> None:
    """Sends one message now, and records on the channel how that went."""
    try:
        service = open_service(decrypt(channel.encrypted_address, f"the address of {channel}"))
        sent = service.notify(body, title, body_format="text", timeout=TIMEOUT_SECONDS)
        channel.problem = "" if sent else f"{channel.service} refused it, or couldn't be reached."
    except Failure as failure:
        channel.problem = str(failure)
    if channel.problem:
        logger.warning("A notification to %s failed. %s", channel, channel.problem)
    Channel.objects.filter(pk=channel.pk).update(last_tried_at=timezone.now(), problem=channel.problem)


def open_service(address: str) -> "Apprise":
    from apprise import Apprise, AppriseAsset  # It is slow to import, and few processes need it.

    # Its log lines can quote an address or a reply, and either may hold a secret.
    logging.getLogger("apprise").disabled = True
    asset = AppriseAsset(app_id="qrelgate", app_desc="qrelgate", image_url_mask="", image_url_logo="")
    services = Apprise(asset=asset)
    if not services.add(address) or len(services) != 1:
        raise BadInput(
            "That isn't one address that Apprise knows. It looks like slack://…, mailtos://… or, "
            "for a webhook, jsons://HOST/PATH."
        )
    return services
