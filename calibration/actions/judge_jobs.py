"""Jobs that ask a judge and make no labels. Replies are cached, so one that goes on pays for the rest."""

from collections.abc import Callable
from typing import Any

from calibration.asking.budgets import JobBudget
from calibration.models.judge import Judge
from core.errors import Stopped
from jobs.actions import start_job
from jobs.models import Job
from jobs.tasks import task_name
from jobs.work import Work
from llm.budget import Budget, OverBudget


class _WoundUp(Exception):
    """The job was paused or cancelled, or its worker is shutting down."""


def start_judge_job(
    task: Callable[[Work], dict[str, Any]],
    judge: Judge,
    title: str,
    done_url: str,
    background: bool,
    limits: dict[str, Any],
    **arguments: Any,
) -> Job:
    budget = Budget(**limits)
    judge.backend.require_price(budget)
    given = {name: limit for name, limit in limits.items() if limit is not None}
    return start_job(
        task=task,
        scope=judge.project.slug,
        title=title,
        arguments={"judge": judge.pk, "limits": given, **arguments},
        key=f"{task_name(task)} {judge.pk}",
        done_url=done_url,
        background=background,
    )


def run_judge_job(work: Work, ask: Callable[..., dict[str, Any]]) -> dict[str, Any]:
    budget = JobBudget(work)

    def on_progress(done: int, total: int) -> None:
        budget.report()
        work.report(done=done, total=total, step="Asking the judge")
        if work.should_stop():
            raise _WoundUp

    try:
        return ask(
            judge=Judge.objects.get(pk=work.arguments["judge"]), budget=budget, on_progress=on_progress
        )
    except _WoundUp:
        return {}
    except OverBudget as stop:
        raise Stopped(f"{stop} To go on, start it again with a new budget: its replies are kept.") from None
    finally:
        budget.report()
