import click
from django.conf import settings

from core.cli.output import print_table
from evaluation.comparisons.selectors import get_evaluation
from evaluation.sharing.actions import revoke_link, share_report
from labelling.projects.selectors import get_project


@click.command()
@click.argument("project")
@click.argument("number", type=int)
@click.option("--name", default="", help="Whom the new link is for.")
@click.option("--list", "listing", is_flag=True, help="List its links, and make none.")
@click.option("--revoke", type=int, metavar="LINK", help="Revoke the link with this number, and make none.")
def share(project: str, number: int, name: str, listing: bool, revoke: int | None) -> None:
    """Make a link that opens an evaluation's report with no login."""
    saved = get_evaluation(get_project(project), number)
    if revoke is not None:
        click.echo(revoke_link(evaluation=saved, link_id=revoke))
    elif listing:
        links = saved.links.select_related("made_by")
        rows = [(link.pk, link.name, link.made_by or "", f"{link.created_at:%Y-%m-%d}") for link in links]
        print_table(["Link", "For", "Made by", "On"], rows)
    else:
        click.echo(settings.PUBLIC_URL + share_report(evaluation=saved, name=name)[1])
