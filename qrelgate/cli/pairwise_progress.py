"""Asks a side-by-side judge from a command, with the estimate and then progress on stderr."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from core.cli.progress_bar import asking_bar
from core.errors import Failure
from evaluation.reports.pairwise import stop_sentence
from llm.budget import Budget

if TYPE_CHECKING:
    from evaluation.pairwise.plan import Plan


def carry_out(plan: "Plan", limits: dict[str, Any]) -> dict[str, Any]:
    from evaluation.pairwise.estimate import estimate_pairwise

    # A judge or a cache that fails here fails again below, where the report takes note of it.
    with suppress(Failure):
        figures = estimate_pairwise(plan).figures()
        click.echo(f"Side by side, estimated. {'. '.join(map(': '.join, figures.items()))}.", err=True)
    with asking_bar() as show:
        pairwise = plan.carry_out(Budget(**limits), show)
    if pairwise["stopped"]:
        click.echo(f"Warning: {stop_sentence(pairwise)}", err=True)
    return pairwise
