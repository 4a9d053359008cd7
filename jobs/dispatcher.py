import logging
import threading
from collections.abc import Callable

from django.db import Error, connection

from jobs.leases import claimable_jobs, sweep
from jobs.models import Job
from jobs.runner import run_job

logger = logging.getLogger(__name__)

THREADS = 16
# Chunked jobs can last for hours, so they may never fill all of a worker's threads.
CHUNKED_THREADS = 6
LOOK_SECONDS = 0.25


class Dispatcher:
    """A worker's share of the jobs: at most one thread for each, whether a message or a look found it."""

    def __init__(self) -> None:
        self.halt = threading.Event()
        self._lock = threading.Lock()
        self._turns: dict[int, bool] = {}

    def watch(self, submit: Callable[[Callable[[], None]], object]) -> None:
        """Until `halt` is set, sweep leases and hand `submit` a turn at each job that has work free."""
        reachable = True
        while not self.halt.wait(LOOK_SECONDS):
            try:
                sweep()
                for job in claimable_jobs().filter(background=True).order_by("pk"):
                    if turn := self.reserve(job):
                        submit(turn)
                reachable = True
            except Error as error:
                if reachable:
                    logger.warning("Waiting for the database: %s", error)
                reachable = False
                connection.close()
        connection.close()

    def reserve(self, job: Job) -> Callable[[], None] | None:
        """A turn at the job, which must then be called, or None if this worker has one or has no room."""
        with self._lock:
            full = len(self._turns) >= THREADS or (
                job.chunked and sum(self._turns.values()) >= CHUNKED_THREADS
            )
            if full or job.pk in self._turns:
                return None
            self._turns[job.pk] = job.chunked

        def turn() -> None:
            try:
                run_job(job, self.halt)
            except (Error, Job.DoesNotExist) as error:
                logger.warning("Job %s was interrupted: %s", job.pk, error)
            finally:
                connection.close()
                with self._lock:
                    del self._turns[job.pk]

        return turn
