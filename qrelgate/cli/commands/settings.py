import click

from labelling.actions.settings import NEW_FIELDS, change_settings
from labelling.display import usual_kind
from labelling.selectors.projects import get_project


@click.command()
@click.argument("project")
@click.option("--title", help="The name that pages show.")
@click.option(
    "--show", multiple=True, metavar="FIELD[=KIND]", help="In order; as title, text, image, link or price."
)
@click.option("--show-all", is_flag=True, help="Show every field.")
@click.option("--highlight/--no-highlight", default=None, help="Highlight the query's words in documents.")
def settings(
    project: str, title: str | None, show: tuple[str, ...], show_all: bool, highlight: bool | None
) -> None:
    """Print or change a project's title and the fields that people and judges see."""
    if show and show_all:
        raise click.UsageError("Give --show or --show-all, not both.")
    opened = get_project(project)
    before = opened.shown_fields
    choices = [choice.rsplit("=", 1) if "=" in choice else (choice, usual_kind(choice)) for choice in show]
    fields = [{"name": name, "kind": kind} for name, kind in choices] if show or show_all else None
    change_settings(project=opened, title=title, highlight_query=highlight, shown_fields=fields)
    if opened.shown_fields != before:
        click.echo(NEW_FIELDS, err=True)
    shown = ", ".join(f"{field['name']}={field['kind']}" for field in opened.shown_fields)
    click.echo(f"Title: {opened}\nShown: {shown or 'every field'}")
    click.echo(f"Query words highlighted: {'yes' if opened.highlight_query else 'no'}")
