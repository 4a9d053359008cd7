import hashlib

from django.conf import settings
from django.db import models
from django.utils import timezone

from labelling.projects.models import Project
from labelling.team.models import Member, Role


class Purpose(models.TextChoices):
    """What a link is for. Each value is also the name of the page that the link opens."""

    FIRST_ACCOUNT = "first-account"
    INVITE = "join"
    RESET = "reset-password"


class Link(models.Model):
    """A one-time link, of which only a digest is kept. Using it deletes it."""

    purpose = models.CharField(max_length=14, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # Who is invited, and as what.
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="invites")
    role = models.CharField(max_length=10, choices=Role, blank=True)
    # Whose password is reset.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="resets")
    # None if the link was made on the command line.
    made_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="links_made")


class LoginAttempt(models.Model):
    """A recent login attempt that hasn't succeeded.

    It is kept in the database so that every process counts it.
    """

    # A digest, because people sometimes type their password in the place of their name.
    name_digest = models.CharField(max_length=64)
    address = models.TextField()
    made_at = models.DateTimeField(default=timezone.now, db_index=True)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """An API token, of which only a digest is kept. One with a project opens that project alone."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
