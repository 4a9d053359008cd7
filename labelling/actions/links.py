"""Makes and redeems one-time links.

Opening a link doesn't use it up, because chat apps fetch whatever is pasted into them.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.urls import reverse
from django.utils import timezone

from core.errors import Refused
from labelling.models.link import Link, Purpose
from labelling.models.token import digest_of

LIFETIMES = {
    Purpose.FIRST_ACCOUNT: timedelta(days=7),
    Purpose.INVITE: timedelta(days=7),
    Purpose.RESET: timedelta(days=1),
}
SPENT = "This link has been used, has expired or has been replaced. Ask whoever gave it to you for a new one."


def make_link(purpose: Purpose, **about: Any) -> str:
    secret, now = secrets.token_urlsafe(32), timezone.now()
    Link.objects.filter(expires_at__lte=now).delete()
    Link.objects.create(
        purpose=purpose, digest=digest_of(secret), expires_at=now + LIFETIMES[purpose], **about
    )
    return reverse(purpose.value, args=[secret])


def find_link(purpose: Purpose, secret: str) -> Link:
    link = Link.objects.filter(
        purpose=purpose, digest=digest_of(secret), expires_at__gt=timezone.now()
    ).first()
    if link is None:
        raise Refused(SPENT)
    return link


def use_link(purpose: Purpose, secret: str) -> Link:
    """Deletes the link and any other for the same purpose.

    If two requests use it at once, only one succeeds.
    """
    link = find_link(purpose, secret)
    deleted, _ = Link.objects.filter(purpose=purpose, member=link.member, user=link.user).delete()
    if not deleted:
        raise Refused(SPENT)
    return link
