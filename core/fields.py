"""Reads a model field's bounds, so that forms, serializers and actions needn't state them again."""

from django.db import models

# The largest value that an integer column holds.
MAX_INTEGER = 2**31 - 1


def max_length_of(model: type[models.Model], name: str) -> int:
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field) and field.max_length
    return field.max_length
