from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from core.errors import BadInput, Failure


class Form(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"label_suffix": "", **options})


class SecretField(forms.CharField):
    """An optional key or password, which is never sent back to the page."""

    def __init__(self, **options: Any) -> None:
        # Browsers would otherwise fill in the login's own password.
        super().__init__(
            required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), **options
        )


@contextmanager
def failures_on(form: forms.BaseForm) -> Iterator[None]:
    """Shows an action's failure on the form, so that what was typed is kept."""
    try:
        yield
    except Failure as failure:
        form.add_error(None, str(failure))


def valid_or_bad_input(form: Form) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise BadInput(f"{name}: {errors[0]}")
    return form.cleaned_data
