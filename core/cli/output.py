import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what it would do, and store nothing.")


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, ensure_ascii=False, allow_nan=False, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are printed as they are: never read as markup, and never cut to fit a pipe."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000
    for column in table.columns:
        column.overflow = "fold"
    console.print(table)


def how_to_undo(project: str, change: int | None) -> list[str]:
    """Returns the line that follows a change's summary, if anything was stored."""
    return [f"To undo this: qrelgate undo {project} {change}"] if change else []
