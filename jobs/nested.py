"""Runs one job as a step of another."""

import threading
import time
from contextlib import suppress

from core.errors import Failure
from jobs.actions import cancel_job, pause_job, resume_job
from jobs.leases import sweep
from jobs.models import Job, State
from jobs.runner import run_job
from jobs.work import Work


class _OuterStop(threading.Event):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work = work

    def is_set(self) -> bool:
        return self._work.should_stop()


def run_within(work: Work, job: Job) -> Job:
    """Runs `job` in this thread until it ends. It pauses, resumes and is cancelled with the outer one."""
    # One that workers have is somebody else's, and is only helped along.
    is_own = not job.background
    if is_own and job.state == State.PAUSED:
        resume_job(job=job, background=False)
    while run_job(job, _OuterStop(work)).active and not work.should_stop():
        time.sleep(0.25)
        sweep()
    if is_own and job.active:
        with suppress(Failure):
            (cancel_job if work.job.state == State.CANCELLED else pause_job)(job=job)
    return job
