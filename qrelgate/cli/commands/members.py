import click
from django.conf import settings

from core.cli.output import print_table
from labelling.actions import members
from labelling.actions.accounts import reset_link
from labelling.actions.members import change_role, remove_member
from labelling.actions.tokens import issue_token
from labelling.models.member import Role
from labelling.selectors.members import account_status, get_account, get_member, members_of
from labelling.selectors.projects import get_project

ROLES = click.Choice(Role.values)
role_option = click.option("--role", type=ROLES, help="A new member is an annotator; others keep their role.")


def print_link(path: str) -> None:
    click.echo(settings.PUBLIC_URL + path)


@click.command()
@click.argument("project")
@click.argument("name")
@role_option
def invite(project: str, name: str, role: str | None) -> None:
    """Print a one-time link that lets a person join."""
    opened = get_project(project)
    print_link(members.invite(project=opened, name=name, role=role))


@click.command()
@click.argument("project")
@click.argument("name")
@role_option
def token(project: str, name: str, role: str | None) -> None:
    """Print an API token for a member, who is added if new."""
    opened = get_project(project)
    click.echo(issue_token(project=opened, name=name, role=role))


@click.command("members")
@click.argument("project")
def list_members(project: str) -> None:
    """List a project's members."""
    opened = get_project(project)
    rows = ([m, m.role, account_status(m), m.user if m.can_log_in else ""] for m in members_of(opened))
    print_table(["Name", "Role", "Standing", "Username"], rows)


@click.command("member")
@click.argument("project")
@click.argument("name")
@click.option("--role", type=ROLES, help="Give them this role.")
@click.option(
    "--remove", is_flag=True, help="Shut them out and revoke their tokens. Their labels still count."
)
def change_member(project: str, name: str, role: str | None, remove: bool) -> None:
    """Change a member's role, or remove them."""
    if bool(role) == remove:
        raise click.UsageError("Give either --role or --remove.")
    opened = get_project(project)
    member = get_member(opened, name)
    if role:
        change_role(member=member, role=role)
    else:
        remove_member(member=member)
    click.echo(f"{member}: {role or 'removed'}.")


@click.command("reset-password")
@click.argument("username")
def reset_password(username: str) -> None:
    """Print a one-time link that sets an account's password."""
    print_link(reset_link(user=get_account(username)))
