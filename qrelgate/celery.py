"""Where `celery -A qrelgate` finds the app."""

import gc
import os

from core.cli.database import open_database
from core.errors import Failure

if not os.environ.get("CELERY_BROKER_URL"):
    raise SystemExit(
        "Celery needs CELERY_BROKER_URL, like redis://HOST:6379/0. `qrelgate worker` needs none."
    )
# As in every command: frequent collections would slow a labelling job with many calls in flight.
gc.set_threshold(100_000)
try:
    open_database()
except Failure as failure:
    raise SystemExit(str(failure)) from None

from jobs.celery_worker import app  # noqa: E402

# A pool process that is spawned, as on macOS, has to start Django too.
app.conf.update(imports=[__name__], worker_proc_alive_timeout=60)
