from pathlib import Path
from typing import Any

import click

from core.cli.output import json_option, print_json, print_table
from core.cli.paths import FILE
from core.cli.whole_file import write_whole
from evaluation.actions.evaluate import reproduce
from evaluation.actions.holes import label_holes
from evaluation.selectors.downloads import evaluation_file
from evaluation.selectors.evaluations import get_evaluation
from evaluation.selectors.side_by_side import with_pairwise
from labelling.selectors.projects import get_project
from qrelgate.cli.evaluation_output import shows_report


@click.command()
@click.argument("project")
@json_option
def evaluations(project: str, as_json: bool) -> None:
    """List a project's saved evaluations."""
    saved = list(get_project(project).evaluations.values("id", "created_at", "systems", "metric", "verdict"))
    if as_json:
        print_json({"evaluations": saved})
    elif saved:
        rows = [(found["id"], f"{found['created_at']:%Y-%m-%d %H:%M}", found["verdict"]) for found in saved]
        print_table(["Number", "Made", "Verdict"], rows)
    else:
        click.echo(f"There are none yet. Make one with: qrelgate evaluate --project {project}")


@click.command()
@click.argument("project")
@click.argument("number", type=int)
@click.option(
    "--reproduce", "again", is_flag=True, help="Score its saved labels anew. Exit 1 if a figure differs."
)
@click.option(
    "--labels",
    type=FILE,
    metavar="FILE",
    help="Write the labels that it used, as JSON Lines.",
)
@shows_report
def evaluation(project: str, number: int, again: bool, labels: Path | None) -> dict[str, Any]:
    """Show a saved evaluation."""
    opened = get_project(project)
    saved = get_evaluation(opened, number)
    if again:
        click.echo(reproduce(evaluation=saved), err=True)
    if labels:
        write_whole(labels, [evaluation_file(saved, "labels")])
    given = click.get_current_context().params
    return with_pairwise(saved.full_report() if given["as_json"] or given["output"] else saved.summary, saved)


@click.command("label-holes")
@click.argument("project")
@click.argument("number", type=int)
def holes(project: str, number: int) -> None:
    """Put the holes of a saved evaluation before people."""
    opened = get_project(project)
    click.echo(label_holes(evaluation=get_evaluation(opened, number)).sentence)
