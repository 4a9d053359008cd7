from pathlib import Path

import click

from core.cli.output import print_table
from core.cli.paths import INPUT
from labelling.actions.delete_project import delete_project
from labelling.actions.projects import create_project
from labelling.rubric_text import SCALES, USUAL_SCALE, read_rubric, starter_rubric
from labelling.selectors.projects import all_projects, get_project
from qrelgate.cli.progress import run_in_foreground


@click.command()
@click.argument("project")
@click.option("--rubric", type=INPUT, help="A rubric in TOML or JSON.")
@click.option("--scale", type=click.Choice(SCALES), help=f"Start from this ready rubric [{USUAL_SCALE}].")
def create(project: str, rubric: Path | None, scale: str | None) -> None:
    """Create a project."""
    if rubric and scale:
        raise click.UsageError("Give --rubric or --scale, not both: a rubric has its own scale.")
    text = read_rubric(rubric) if rubric else starter_rubric(scale or USUAL_SCALE)
    create_project(slug=project, rubric=text)
    click.echo(
        f"Created {project}, with grades 0–{len(text.grades) - 1}, relevant from {text.relevant_from}."
    )


@click.command()
def projects() -> None:
    """List the projects."""
    print_table(
        ["Project", "Title", "Pool"],
        all_projects().order_by("slug").values_list("slug", "title", "pool_size"),
    )


@click.command()
@click.argument("project")
@click.option("--confirm", required=True, metavar="PROJECT", help="The project's name again.")
def delete(project: str, confirm: str) -> None:
    """Delete a project for good, with its labels, judges and results."""
    opened = get_project(project)
    run_in_foreground(delete_project(project=opened, confirm=confirm, background=False))
    click.echo(f"Deleted {project}.")
