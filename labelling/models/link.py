from django.conf import settings
from django.db import models

from labelling.models.member import Member, Role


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
