"""Reads a model field's bounds, so that forms, serializers and actions needn't state them again."""

import re

from django.db import models

from core.errors import BadInput

# The largest value that an integer column holds.
MAX_INTEGER = 2**31 - 1


def max_length_of(model: type[models.Model], name: str) -> int:
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field) and field.max_length
    return field.max_length


def checked_slug(model: type[models.Model], name: str, subject: str) -> str:
    """Returns a name that fits the model's `name` field and an address. `subject` starts the refusal."""
    longest = max_length_of(model, "name")
    if not re.fullmatch(r"[-\w]+", name, re.ASCII) or len(name) > longest:
        raise BadInput(f"{subject}'s name is up to {longest} letters, digits, dashes and underscores.")
    return name
