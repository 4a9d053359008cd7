from django.db import models
from django.utils import timezone


class LoginAttempt(models.Model):
    """A recent login attempt that hasn't succeeded.

    It is kept in the database so that every process counts it.
    """

    # A digest, because people sometimes type their password in the place of their name.
    name_digest = models.CharField(max_length=64)
    address = models.TextField()
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
