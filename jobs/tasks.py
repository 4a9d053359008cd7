"""Between a task's function and the name that a stored job has for it, by the `JOB_TASKS` setting."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string


def task_name(function: Callable[..., Any]) -> str:
    path = f"{function.__module__}.{function.__qualname__}"
    for name, listed in settings.JOB_TASKS.items():
        if listed == path:
            return name
    raise LookupError(f"{path} has no name in the JOB_TASKS setting.")


def find_task(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = import_string(settings.JOB_TASKS[name])
    return function
