from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.utils import timezone

from core.errors import BadInput
from labelling.models.member import Member, Role
from labelling.models.project import Project


def members_of(project: Project) -> QuerySet[Member]:
    members = project.members.select_related("user").annotate(invited_until=Max("invites__expires_at"))
    return members.order_by("name")


def account_status(member: Member) -> str:
    """Describes in a word or two whether a member can log in. The member must come from `members_of`."""
    invited_until = getattr(member, "invited_until", None)
    if member.can_log_in:
        return "joined"
    if invited_until and invited_until > timezone.now():
        return "invited"
    if member.removed_at:
        return "removed"
    return "token only" if member.user else "no account"


def get_member(project: Project, name: str) -> Member:
    member = project.members.filter(name=name).first() if name.isprintable() else None
    if member is None:
        raise BadInput(f"{project.slug} has no member named {name!r}.")
    return member


def why_not_reset(user: User, lead: Member) -> str | None:
    """Returns why a lead may not reset this account's password, or None if they may.

    A reset link gives control of the account, so it must open nothing that the lead can't open already.
    """
    if user.is_superuser:
        return "The operator's password can't be reset from a project."
    if lead.user and lead.user.is_superuser:
        return None
    active = Member.objects.filter(removed_at=None)
    led = active.filter(user=lead.user, role=Role.LEAD).values("project")
    if active.filter(user=user).exclude(project__in=led).exists():
        return "This account is also in a project with other leads."
    return None


def get_account(username: str) -> User:
    user = User.objects.filter(username=username).first() if username.isprintable() else None
    if user is None or not user.has_usable_password():
        raise BadInput(f"No account is named {username!r}. `qrelgate members PROJECT` lists usernames.")
    return user
