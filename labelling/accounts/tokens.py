import secrets

from django.contrib.auth.models import User
from django.db import transaction

from core.errors import Refused
from labelling.accounts.models import digest_of
from labelling.projects.access import require_member
from labelling.projects.models import Project
from labelling.team.actions import change_role, find_or_add_member


def create_token(*, user: User, name: str, project: Project | None = None) -> str:
    if project:
        require_member(user, project.slug, lead=False)
    secret = secrets.token_hex(20)
    user.tokens.create(name=name, project=project, digest=digest_of(secret))
    return secret


def revoke_token(*, user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


@transaction.atomic
def issue_token(*, project: Project, name: str, role: str | None = None) -> str:
    """Makes an API token for any member, adding the member if they are new. Only the operator may call it."""
    member = find_or_add_member(project=project, name=name, role=role)
    if member.removed_at:
        raise Refused(f"{member.name} was removed from {project.slug}. Invite them again first.")
    if role:
        change_role(member=member, role=role)
    if member.user is None:
        # No form accepts a colon in a username, so this one can't clash with a person's.
        member.user = User.objects.create_user(f"member:{member.pk}")
        member.save(update_fields=["user"])
    return create_token(user=member.user, name="From the command line", project=project)
