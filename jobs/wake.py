from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from jobs.models import Job


def wake_workers(job: Job) -> None:
    """Tell the workers of the job once it is committed. They also look for themselves, so this may fail."""
    if settings.JOBS_WAKE:
        transaction.on_commit(partial(import_string(settings.JOBS_WAKE), job.pk))
