"""Scoring is done at once in a small project, and as a job in a large one."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from evaluation.models.evaluation import Evaluation
from evaluation.selectors.evaluations import is_large
from jobs.actions import start_job
from jobs.models import Job
from jobs.tasks import find_task, task_name
from jobs.work import Work
from labelling.models.project import Project


class Saved(Protocol):
    @property
    def pk(self) -> Any: ...

    def get_absolute_url(self) -> str: ...


Result = TypeVar("Result", bound=Saved)


def do_or_start(
    action: Callable[..., Result], *, project: Project, title: str, resamples: int = 0, **arguments: Any
) -> Result | Job:
    """`arguments` are JSON. A job also gives the action `on_step`, and its result holds the saved `id`."""
    if not is_large(project, resamples):
        return action(project=project, **arguments)
    return start_job(
        task=do_action,
        scope=project.slug,
        title=title,
        arguments={"action": task_name(action), "given": arguments},
        runs_to_end=True,
    )


def do_action(work: Work) -> dict[str, Any]:
    project = Project.objects.get(slug=work.job.scope)
    action = find_task(work.arguments["action"])
    saved = action(project=project, on_step=lambda step: work.report(step=step), **work.arguments["given"])
    Job.objects.filter(pk=work.job.pk).update(done_url=saved.get_absolute_url())
    return {"id": saved.pk, "summary": "The result is ready."}


def reproduce_or_start(*, evaluation: Evaluation) -> str | Job:
    from evaluation.actions.evaluate import reproduce

    if not is_large(evaluation.project):
        return reproduce(evaluation=evaluation)
    return start_job(
        task=do_reproduce,
        scope=evaluation.project.slug,
        title=f"Reproduce evaluation {evaluation.pk}",
        arguments={"evaluation": evaluation.pk},
        key=f"reproduce {evaluation.pk}",
        done_url=evaluation.get_absolute_url(),
        runs_to_end=True,
    )


def do_reproduce(work: Work) -> dict[str, Any]:
    from evaluation.actions.evaluate import reproduce

    return {"summary": reproduce(evaluation=Evaluation.objects.get(pk=work.arguments["evaluation"]))}
