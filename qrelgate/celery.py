"""The Celery worker. The database holds the work, so a message only saves waiting for the next look."""

import logging
import socket
import threading
from typing import Any

from celery import Celery, bootsteps
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError

from jobs.dispatcher import THREADS, Dispatcher
from jobs.models import Job

logger = logging.getLogger(__name__)

# Celery's Django fix-up would put the current folder first on the import path.
app = Celery("qrelgate", broker=settings.CELERY_BROKER_URL or "memory://localhost/", fixups=set())
app.conf.update(
    task_default_queue="qrelgate",
    task_ignore_result=True,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"socket_connect_timeout": 2},
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)
dispatcher = Dispatcher()
_ONE_QUICK_TRY = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}


def look_at(job_id: int) -> None:
    try:
        job = Job.objects.filter(pk=job_id, background=True).first()
    finally:
        connection.close()
    if job and (turn := dispatcher.reserve(job)):
        turn()


look_at_task = app.task(look_at, name="qrelgate.look_at")


def wake(job_id: int) -> None:
    """Send the message from a thread, so that a broker that is down never holds up a page."""

    def send() -> None:
        try:
            with app.connection_for_write(transport_options=_ONE_QUICK_TRY) as broker:
                look_at_task.apply_async([job_id], connection=broker, retry=False, expires=60)
        except OperationalError as error:
            logger.info("The workers will find job %s without a message: %s", job_id, error)

    threading.Thread(target=send, daemon=False).start()


class Watch(bootsteps.StartStopStep):  # type: ignore[misc]
    """Feeds the worker's pool from the database, whatever the state of the broker."""

    requires = ("celery.worker.components:Pool",)

    def start(self, worker: Any) -> None:
        threading.Thread(target=dispatcher.watch, args=[worker.pool.executor.submit], daemon=True).start()

    def close(self, worker: Any) -> None:
        dispatcher.halt.set()


app.steps["worker"].add(Watch)


def run_worker() -> None:
    """Work until KeyboardInterrupt, and then wait for the tasks to wind up."""
    app.WorkController(
        hostname=f"qrelgate@{socket.gethostname()}",
        pool_cls="threads",
        # One more than jobs may fill, to read messages.
        concurrency=THREADS + 1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
