from collections.abc import Sequence

from django.db.models import Sum

from core.errors import BadInput, Refused
from evaluation.models.evaluation import Evaluation
from labelling.models.project import Project
from labelling.models.run import Run

# Up to these sizes an evaluation takes about a second, and a page waits for it.
MOST_PAIRS_AT_ONCE = 20_000
MOST_RESULTS_AT_ONCE = 300_000
# With more resamples than this, a page waits only for that many times fewer results.
RESAMPLES_AT_ONCE = 100_000


def named_runs(project: Project, names: Sequence[str]) -> list[Run]:
    """In the order given. With no names, all runs in the order that they were loaded."""
    runs = {run.name: run for run in project.runs.all()}
    if not runs:
        raise Refused("There is no run to evaluate. Load at least one system's results first.")
    for name in names:
        if name not in runs:
            raise BadInput(f"{project.slug} has no run named {name!r}. Its runs are {', '.join(runs)}.")
    return [runs[name] for name in dict.fromkeys(names or runs)]


def is_large(project: Project, resamples: int = 0) -> bool:
    results = project.runs.aggregate(all=Sum("result_count"))["all"] or 0
    results *= max(1, resamples / RESAMPLES_AT_ONCE)
    return results > MOST_RESULTS_AT_ONCE or project.pairs.all()[MOST_PAIRS_AT_ONCE:].exists()


def get_evaluation(project: Project, number: int) -> Evaluation:
    evaluation = project.evaluations.filter(pk=number).first()
    if evaluation is None:
        raise BadInput(
            f"{project.slug} has no evaluation {number}. `qrelgate evaluations {project.slug}` lists them."
        )
    return evaluation


def run_names(project: Project) -> list[str]:
    return list(project.runs.values_list("name", flat=True))
