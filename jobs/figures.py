"""A job's progress in words, the same on the page and in the terminal."""

from core.wording import duration
from jobs.models.job import RUNS_TO_END, Job


def figures(job: Job) -> dict[str, str]:
    """Names and values, in the order in which they are shown."""
    shown = {}
    if job.total or job.done:
        shown["Done"] = f"{job.done:,} of {job.total:,}" if job.total else f"{job.done:,}"
    if job.rate >= 0.05:
        shown["Rate"] = f"{job.rate:,.{0 if job.rate >= 10 else 1}f} a second"
    if job.seconds_left:
        shown["Time left"] = duration(job.seconds_left)
    for name, value in {**job.sums, **job.details}.items():
        if name == "spend" and value is not None:
            shown["Spend"] = f"${value:,.{4 if 0 < value < 0.1 else 2}f}"
        elif name not in ("step", RUNS_TO_END) and isinstance(value, str | int | float):
            text = value if isinstance(value, str) else f"{round(value, 2):,}"
            shown[name.replace("_", " ").capitalize()] = text
    return shown
