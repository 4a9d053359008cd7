from django.db import models

from labelling.models.ruling import Ruling


class DraftExample(models.Model):
    """A ruled pair that will become an example in the next rubric version, so many can share one version."""

    ruling = models.OneToOneField(Ruling, models.CASCADE, related_name="draft_example")
    text = models.TextField()
