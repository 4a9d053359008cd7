from typing import Any

import click

from core.cli.output import json_option, print_json, print_table
from evaluation.pairwise.actions import ask_people, save_side_by_side
from evaluation.pairwise.command_options import Pairwise, carry_out, pairwise_options
from evaluation.pairwise.selectors import get_side_by_side, pairwise_of
from evaluation.reports.terminal import print_pairwise
from labelling.projects.selectors import get_project
from llm.command_options import budget_options

details_option = click.option("--details", is_flag=True, help="Print every verdict with its reason.")


def _show(results: Any, as_json: bool, details: bool) -> None:
    report = {"pairwise": pairwise_of(results)}
    if as_json:
        print_json(report)
    else:
        print_pairwise(report, details)


@click.command()
@click.argument("project")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@pairwise_options
@budget_options
@details_option
@json_option
def side_by_side(
    project: str,
    runs: tuple[str, ...],
    pairwise: Pairwise | None,
    as_json: bool,
    details: bool,
    **limits: Any,
) -> None:
    """Ask a judge which of two systems' lists is better. It needs no labels."""
    if pairwise is None:
        raise click.UsageError("Give --pairwise-judge SPEC.")
    opened = get_project(project)
    plan = pairwise.in_project(opened, runs)
    results = save_side_by_side(project=opened, plan=plan, pairwise=carry_out(plan, limits))
    _show(results, as_json, details)
    for saved in results:
        click.echo(
            f"To have people check {saved.b} against {saved.a}: qrelgate ask-people {project} {saved.pk}",
            err=True,
        )


@click.command()
@click.argument("project")
@click.argument("number", type=int, required=False)
@details_option
@json_option
def side_by_sides(project: str, number: int | None, as_json: bool, details: bool) -> None:
    """List a project's side-by-side results, or show one with what people have said."""
    opened = get_project(project)
    if number is not None:
        _show([get_side_by_side(opened, number)], as_json, details)
        return
    saved = list(opened.side_by_sides.values("id", "created_at", "a", "b", "sentence", "asks_people"))
    if as_json:
        print_json({"side_by_sides": saved})
    elif saved:
        rows = [(found["id"], f"{found['created_at']:%Y-%m-%d %H:%M}", found["sentence"]) for found in saved]
        print_table(["Number", "Made", "Result"], rows)
    else:
        click.echo(
            f"There are none yet. Make one with: qrelgate side-by-side {project} --pairwise-judge SPEC"
        )


@click.command("ask-people")
@click.argument("project")
@click.argument("number", type=int)
@click.option("--stop", is_flag=True, help="Stop asking. The answers so far are kept.")
def ask(project: str, number: int, stop: bool) -> None:
    """Have members judge the lists of a side-by-side result, blind."""
    opened = get_project(project)
    ask_people(side_by_side=get_side_by_side(opened, number), asking=not stop)
    click.echo("People are not asked." if stop else "Members find the lists under Compare lists.")
