"""The demo's lenient judge, which the gate refuses until it is improved on a panel with a harsh one."""

from collections.abc import Callable

import polars as pl

from calibration.gate.status import JudgeStatus
from calibration.improving.actions import start_improving
from calibration.judges.actions import create_recorded_judge
from calibration.judges.models import Judge
from calibration.judges.selectors import get_judge
from calibration.lab.actions import try_judge
from jobs.runner import run_job
from labelling.projects.models import Project
from qrelgate.demo.shop import Shop

NAME, PARTNER = "lenient-llm", "harsh-llm"
# Each one's grade for each true grade. One can't tell the best two apart, and the other the worst two.
LEANS = {NAME: (1, 2, 3, 3), PARTNER: (0, 0, 1, 2)}
SLIPS = 0.04


def _leaning_judge(project: Project, shop: Shop, name: str) -> Judge:
    grades = [
        (query.key, product.key, LEANS[name][shop.simulated_grade(name, query.key, product.key, slips=SLIPS)])
        for query in shop.queries
        for product in shop.products
    ]
    frame = pl.DataFrame(grades, schema=["query", "document", "grade"], orient="row")
    return create_recorded_judge(project=project, name=name, frame=frame)


def refuse_improve_and_freeze(
    project: Project, shop: Shop, calibrate: Callable[[Judge], JudgeStatus], on_step: Callable[[str], object]
) -> list[str]:
    """Returns what happened, a sentence or two a step."""
    lenient, harsh = (_leaning_judge(project, shop, name) for name in LEANS)
    on_step(f"Simulated annotators are checking {NAME}")
    refused = calibrate(lenient)
    on_step(f"Improving {NAME}")
    improving = run_job(start_improving(judge=lenient, others=[harsh], background=False))
    improved = get_judge(project, NAME)
    try_judge(judge=improved)
    on_step(f"Simulated annotators are checking {improved}")
    status = calibrate(improved)
    return [
        f"{lenient}: {refused.verdict}. {refused.sentence}",
        improving.result["summary"],
        f"{improved}: {status.verdict}. {status.sentence}",
    ]
