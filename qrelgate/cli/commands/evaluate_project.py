"""`qrelgate evaluate --project`. It is kept apart so that scoring files needs no Django."""

from typing import Any

import click

from core.cli.progress_bar import progress_bar
from evaluation.actions.evaluate import evaluate_project
from evaluation.actions.side_by_side import save_side_by_side
from evaluation.selectors.side_by_side import with_pairwise
from evaluation.stats.options import Options
from labelling.selectors.projects import get_project
from qrelgate.cli.pairwise_options import Pairwise
from qrelgate.cli.pairwise_progress import carry_out


def report_on_project(
    slug: str,
    systems: tuple[str, ...],
    options: Options,
    source: str,
    pairwise: Pairwise | None,
    limits: dict[str, Any],
) -> dict[str, Any]:
    project = get_project(slug)
    plan = pairwise.in_project(project, systems) if pairwise else None
    with progress_bar() as show:
        evaluation = evaluate_project(
            project=project,
            systems=systems,
            options=options,
            source=source,
            on_step=lambda step: show(step, 0, 0),
        )
    click.echo(f"Saved as evaluation {evaluation.pk}.", err=True)
    if evaluation.summary["holes"]["pairs"]:
        click.echo(f"To have people label its holes: qrelgate label-holes {slug} {evaluation.pk}", err=True)
    if plan:
        save_side_by_side(project=project, plan=plan, pairwise=carry_out(plan, limits), evaluation=evaluation)
    return with_pairwise(evaluation.full_report(), evaluation)
