from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from core.errors import BadInput, Refused
from labelling.actions.links import make_link, use_link
from labelling.actions.logins import count_attempt, forget_attempts
from labelling.models.link import Link, Purpose
from labelling.models.member import Member
from labelling.selectors.members import why_not_reset


def first_account_link() -> str | None:
    return None if User.objects.filter(is_superuser=True).exists() else make_link(Purpose.FIRST_ACCOUNT)


@transaction.atomic
def create_operator(*, secret: str, user: User) -> None:
    """Saves the first account, as operator.

    `user` comes with its password set, because hashing is too slow to do in a transaction.
    """
    use_link(Purpose.FIRST_ACCOUNT, secret)
    user.is_superuser = True
    save_account(user)


def save_account(user: User) -> None:
    try:
        user.save()
    except IntegrityError as error:
        raise BadInput(f"There is already an account named {user.username}.") from error


@transaction.atomic
def reset_link(*, user: User, by: Member | None = None) -> str:
    """Makes a one-time link that resets a password.

    `by` is the lead who asks for it, or None for the command line.
    """
    _check_reach(user, by)
    Link.objects.filter(user=user).delete()
    return make_link(Purpose.RESET, user=user, made_by=by)


def reset_member_link(*, member: Member, by: Member) -> str:
    if member.user is None or not member.can_log_in:
        raise Refused(f"{member.name} has no password here. Invite them instead.")
    return reset_link(user=member.user, by=by)


@transaction.atomic
def reset_password(*, secret: str, user: User) -> None:
    """Saves a new password and ends the account's logins and tokens.

    `user` is the link's account, with the new password set.
    """
    link = use_link(Purpose.RESET, secret)
    # The account may have joined another project since the link was made.
    _check_reach(user, link.made_by)
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    forget_attempts(name=user.username)


def change_password(*, user: User, old: str, new: str, address: str) -> None:
    count_attempt(name=user.username, address=address)
    if not user.check_password(old):
        raise BadInput("That is not your current password.")
    forget_attempts(name=user.username)
    try:
        validate_password(new, user)
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from error
    user.set_password(new)
    with transaction.atomic():
        user.save(update_fields=["password"])
        user.resets.all().delete()


def _check_reach(user: User, by: Member | None) -> None:
    if by and (reason := why_not_reset(user, by)):
        raise Refused(f"{reason} The operator can make a link with: qrelgate reset-password {user.username}")
