from dataclasses import asdict

import click

from core.cli.output import dry_run_option, json_option, print_json, print_table
from core.cli.progress_bar import counting_bar
from labelling.projects.selectors import get_project
from loading.changes.actions import undo_change
from loading.changes.api import ChangeSerializer
from loading.changes.selectors import listed_changes


@click.command()
@click.argument("project")
@json_option
def changes(project: str, as_json: bool) -> None:
    """List a project's loads, poolings, removals and edits, newest first."""
    listed = listed_changes(get_project(project))
    if as_json:
        print_json({"changes": ChangeSerializer(listed, many=True).data})
        return
    rows = (
        (
            change.number,
            f"{change.created_at:%Y-%m-%d %H:%M}",
            change.author,
            f"(Undone) {change.summary}" if change.undone_at else change.summary,
            change.labels_lost,
        )
        for change in listed
    )
    print_table(["Change", "When", "Who", "What", "Labels that stopped counting"], rows)


@click.command()
@click.argument("project")
@click.argument("change", type=int, required=False)
@dry_run_option
@json_option
def undo(project: str, change: int | None, dry_run: bool, as_json: bool) -> None:
    """Undo a change, by default the newest.

    CHANGE is its number, as `qrelgate changes` lists it. No label that a person gave since is removed.
    """
    opened = get_project(project)
    with counting_bar() as show:
        undone = undo_change(project=opened, number=change, dry_run=dry_run, on_step=show)
    if as_json:
        print_json(asdict(undone))
    else:
        click.echo("\n".join([undone.summary, *undone.notes]))
