import click

from qrelgate.cli.database import open_database, open_project
from qrelgate.cli.output import print_table

ROLES = click.Choice(["annotator", "lead"])
role_option = click.option("--role", type=ROLES, help="A new member is an annotator; others keep their role.")


def print_link(path: str) -> None:
    from django.conf import settings

    click.echo(settings.PUBLIC_URL + path)


@click.command()
@click.argument("project")
@click.argument("name")
@role_option
def invite(project: str, name: str, role: str | None) -> None:
    """Print a one-time link that lets a person join."""
    opened = open_project(project)
    from labelling.actions import members

    print_link(members.invite(project=opened, name=name, role=role))


@click.command()
@click.argument("project")
@click.argument("name")
@role_option
def token(project: str, name: str, role: str | None) -> None:
    """Print an API token for a member, who is added if new."""
    opened = open_project(project)
    from labelling.actions.tokens import issue_token

    click.echo(issue_token(project=opened, name=name, role=role))


@click.command("members")
@click.argument("project")
def list_members(project: str) -> None:
    """List a project's members."""
    opened = open_project(project)
    from labelling.selectors.members import account_status, members_of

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
    opened = open_project(project)
    from labelling.actions.members import change_role, remove_member
    from labelling.selectors.members import get_member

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
    open_database()
    from labelling.actions.accounts import reset_link
    from labelling.selectors.members import get_account

    print_link(reset_link(user=get_account(username)))
