"""The options that settle how a file is read, shared by every command that takes one."""

import functools
from collections.abc import Callable
from typing import Any

import click

from loading.formats.options import ROLES, ReadOptions


def _assignments(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") if option.name == "columns" else value.rpartition("=") for value in values]
    if not all(left and sign for left, sign, _ in pairs):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {left: right for left, _, right in pairs}


OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_assignments,
        help="The column that holds the query_id, query, document, grade, rater, score, rank, run, "
        "description, narrative or tags. Repeat it for each.",
    ),
    click.option(
        "--rater-column",
        "raters",
        multiple=True,
        metavar="NAME",
        help="A column that holds one rater's grades. Repeat it for each rater.",
    ),
    click.option(
        "--map-grade",
        "grades",
        multiple=True,
        metavar="VALUE=GRADE",
        callback=_assignments,
        help="The grade for a name or a value on another scale, such as Exact=3. VALUE= means no label.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several."),
)


def file_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which gets them as one argument, `options: ReadOptions`."""

    @functools.wraps(command)
    def with_options(
        *args: Any,
        columns: dict[str, str],
        raters: tuple[str, ...],
        grades: dict[str, str],
        sheet: str | None,
        **kwargs: Any,
    ) -> Any:
        if unknown := columns.keys() - ROLES.keys():
            raise click.BadParameter(f"{min(unknown)} is none of {', '.join(ROLES)}.", param_hint="--column")
        try:
            mapping = {value: int(grade) if grade else None for value, grade in grades.items()}
        except ValueError as error:
            raise click.BadParameter("A grade is a whole number.", param_hint="--map-grade") from error
        return command(*args, options=ReadOptions(columns, raters, mapping, sheet), **kwargs)

    for option in reversed(OPTIONS):
        with_options = option(with_options)
    return with_options
