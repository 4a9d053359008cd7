"""Throttles guesses at passwords."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from core.errors import Refused
from labelling.models.login_attempt import LoginAttempt
from labelling.models.token import digest_of

WINDOW_MINUTES = 15
# The tight limit is on a name from one address, so that one stranger can't lock its owner out.
LIMITS = {"name_and_address": 10, "name": 100, "address": 300}


def count_attempt(*, name: str, address: str) -> None:
    """Records a login attempt.

    Call it before the password is checked, so that guesses sent together are all counted.
    """
    attempts = LoginAttempt.objects
    attempts.filter(made_at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    attempt = attempts.create(name_digest=digest_of(name), address=address)
    same_name, same_address = Q(name_digest=attempt.name_digest), Q(address=address)
    counts = attempts.aggregate(
        name_and_address=Count("pk", filter=same_name & same_address),
        name=Count("pk", filter=same_name),
        address=Count("pk", filter=same_address),
    )
    if any(counts[kind] > limit for kind, limit in LIMITS.items()):
        attempt.delete()
        raise Refused(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")


def forget_attempts(*, name: str) -> None:
    LoginAttempt.objects.filter(name_digest=digest_of(name)).delete()
