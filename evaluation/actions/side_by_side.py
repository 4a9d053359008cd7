import random
from collections.abc import Mapping
from typing import Any

import orjson
from django.db import transaction

from calibration.asking.budgets import JobBudget
from evaluation.actions.pairwise_plan import choose_judge, plan_in_project, runs_to_compare
from evaluation.models.evaluation import Evaluation
from evaluation.models.side_by_side import Matchup, SideBySide
from evaluation.pairwise.lists import Lists
from evaluation.pairwise.plan import Plan
from evaluation.reports.pairwise import stop_sentence
from evaluation.selectors.preferences import DRAWS
from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.models.project import Project
from llm.budget import Budget


def save_side_by_side(
    *, project: Project, plan: Plan, pairwise: Mapping[str, Any], evaluation: Evaluation | None = None
) -> list[SideBySide]:
    """`pairwise` is what carrying out the plan gave."""
    judging, saved = {key: value for key, value in pairwise.items() if key != "comparisons"}, []
    for systems, comparison in zip(plan.system_pairs, pairwise["comparisons"], strict=True):
        figures = dict(comparison)
        verdicts = figures.pop("verdicts")
        result = SideBySide(project=project, evaluation=evaluation, judging=judging, figures=figures)
        result.a, result.b, result.sentence = systems.a, systems.b, figures["sentence"]
        matchups = [_matchup(result, *each) for each in zip(systems.lists, verdicts, strict=True)]
        with transaction.atomic():
            result.save()
            Matchup.objects.bulk_create(matchups, batch_size=500)
        saved.append(result)
    return saved


def _matchup(result: SideBySide, lists: Lists, verdict: dict[str, Any]) -> Matchup:
    return Matchup(
        side_by_side=result,
        status=verdict["status"],
        winner=verdict["winner"] or "",
        draw=random.randrange(DRAWS),
        verdict=verdict,
        shown=None if lists.equal else orjson.loads(orjson.dumps(lists)),
    )


def start_side_by_side(*, project: Project, limits: Mapping[str, Any], **choices: Any) -> Job:
    """`choices` are those of `plan_in_project`, for two systems, and `limits` those of `Budget`."""
    judge, budget = choose_judge(choices["judge"], operator=choices["operator"]), Budget(**limits)
    judge.require_price(budget)
    a, b = runs_to_compare(project, choices["twos"]).values()
    return start_job(
        task=judge_side_by_side,
        scope=project.slug,
        title=f"Side by side: {b} against {a}",
        arguments={"choices": choices, "limits": dict(limits)},
        key=f"side-by-side {judge.digest[:20]} {a.pk} {b.pk}",
    )


def judge_side_by_side(work: Work) -> dict[str, Any]:
    project = Project.objects.get(slug=work.job.scope)
    plan = plan_in_project(project=project, **work.arguments["choices"])
    budget = JobBudget(work)

    def report(done: int, total: int) -> None:
        budget.report()
        work.report(done=done, total=total)

    pairwise = plan.carry_out(budget, report, work.should_stop)
    if work.should_stop():
        return {}
    (saved,) = save_side_by_side(project=project, plan=plan, pairwise=pairwise)
    Job.objects.filter(pk=work.job.pk).update(done_url=saved.get_absolute_url())
    return {"id": saved.pk, "summary": f"{saved.sentence} {stop_sentence(pairwise)}".strip()}
