from django.db import models


class Submission(models.Model):
    """A form that a browser has sent, kept so that a second copy of it isn't acted on."""

    digest = models.CharField(max_length=64, primary_key=True)
    # A digest of the browser's CSRF cookie.
    browser = models.CharField(max_length=64, db_index=True)
    # Encrypted. It is None while the view runs, and empty once it is too old to show again.
    reply = models.BinaryField(null=True)
    # Whether the reply was a page, which a browser reloads by sending the form again.
    can_be_reloaded = models.BooleanField(default=False)
    updated_at = models.DateTimeField(db_index=True)
