"""A job's progress: as a worker adds to it, and in words."""

from dataclasses import dataclass, field
from typing import Any

from core.wording import duration
from jobs.models import RUNS_TO_END, Job
from jobs.spending import SPENDING, spending_figures


@dataclass
class ProgressUpdate:
    """What a worker has to add to its job's row."""

    done: int | None = None
    total: int | None = None
    steps: int = 0
    details: dict[str, Any] = field(default_factory=dict)
    sums: dict[str, float] = field(default_factory=dict)

    def add(self, later: "ProgressUpdate") -> None:
        if later.done is not None:
            self.done, self.steps = later.done, 0
        if later.total is not None:
            self.total = later.total
        self.steps += later.steps
        self.details.update(later.details)
        for name, amount in later.sums.items():
            self.sums[name] = self.sums.get(name, 0) + amount

    def apply_to(self, job: Job) -> None:
        whole = ProgressUpdate(job.done, job.total, 0, job.details, job.sums)
        whole.add(self)
        job.done, job.total = (whole.done or 0) + whole.steps, whole.total or 0
        if job.active:
            job.measure_rate()
        job.save(update_fields=["done", "total", "details", "sums", "rate", "rate_done", "rate_at"])


def figures(job: Job) -> dict[str, str]:
    """Names and values, in the order in which the page and the terminal show them."""
    shown = {}
    if job.total or job.done:
        shown["Done"] = f"{job.done:,} of {job.total:,}" if job.total else f"{job.done:,}"
    if job.rate >= 0.05:
        shown["Rate"] = f"{job.rate:,.{0 if job.rate >= 10 else 1}f} a second"
    if job.seconds_left:
        shown["Time left"] = duration(job.seconds_left)
    shown |= spending_figures(job)
    for name, value in {**job.sums, **job.details}.items():
        if name not in ("step", RUNS_TO_END, *SPENDING) and isinstance(value, str | int | float):
            text = value if isinstance(value, str) else f"{round(value, 2):,}"
            shown[name.replace("_", " ").capitalize()] = text
    return shown
