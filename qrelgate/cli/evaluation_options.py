"""The options that decide an evaluation's result."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from evaluation.stats.options import Options


def _limits(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(limit) for name, limit in (value.rsplit("=", 1) for value in values)}
    except ValueError as error:
        raise click.BadParameter("Write it as METRIC=X, such as nDCG@10=0.02.") from error


OPTIONS = (
    click.option(
        "-m",
        "--metric",
        "metrics",
        multiple=True,
        metavar="METRIC",
        help="nDCG@10, DCG@10, P@5, R@100, F1@10, Success@1, Judged@10, RR or AP. Repeat it for each; "
        "the first decides the verdict.  [default: all, with nDCG@10 first]",
    ),
    click.option("--all-metrics", is_flag=True, help="Score all metrics, after those named with -m."),
    click.option(
        "-k",
        "cutoffs",
        multiple=True,
        type=int,
        help="A k for metrics named without one.  [default: 1, 5, 10, 20]",
    ),
    click.option(
        "--gain", type=click.Choice(["linear", "exponential"]), help="Of nDCG and DCG.  [default: linear]"
    ),
    click.option(
        "--relevant-from",
        type=click.IntRange(0, 1_000_000),
        metavar="G",
        help="The lowest grade that is relevant.  [default: the rubric's, or 1 on files]",
    ),
    click.option(
        "--test", type=click.Choice(["randomization", "bootstrap", "t"]), help="[default: randomization]"
    ),
    click.option(
        "--resamples", type=int, metavar="N", help="Permutations or bootstrap samples.  [default: 10000]"
    ),
    click.option("--alpha", type=float, metavar="X", help="The significance level.  [default: 0.05]"),
    click.option(
        "--every-two", is_flag=True, help="Test every two systems, not only each against the baseline."
    ),
    click.option(
        "--detect",
        multiple=True,
        type=float,
        metavar="GAIN",
        help="Say how many queries it takes to detect this gain.  [default: 0.01, 0.02, 0.05]",
    ),
    click.option(
        "--min",
        "minimum",
        multiple=True,
        metavar="METRIC=X",
        callback=_limits,
        help="Exit 1 if a system scores below X.",
    ),
    click.option(
        "--max-drop",
        multiple=True,
        metavar="METRIC=X",
        callback=_limits,
        help="Exit 1 if a system scores more than X below the baseline.",
    ),
    click.option(
        "--significant-only",
        is_flag=True,
        help="Fail on a drop only if it is significant. On its own: on any such drop in the first metric.",
    ),
)


def evaluation_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to a command, which gets them as one argument, `settings: Options`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        own = {field.name: given.pop(field.name) for field in fields(Options)}
        return command(settings=Options.of(own), **given)

    for option in reversed(OPTIONS):
        with_options = option(with_options)
    return with_options
