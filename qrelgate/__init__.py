"""Scores runs and measures agreement from Python, with no database, and talks to a server with `Client`."""

from importlib import import_module

# Importing `typing` would take most of the time that importing this package does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.errors import BadInput, Failure, Refused, Stopped
    from qrelgate.library.client import Client
    from qrelgate.library.offline import agreement, evaluate
    from qrelgate.library.results import AgreementResult, EvaluationResult

__all__ = [
    "AgreementResult",
    "BadInput",
    "Client",
    "EvaluationResult",
    "Failure",
    "Refused",
    "Stopped",
    "agreement",
    "evaluate",
]

# Each name is imported when it is first used, since every command and worker imports this package.
_MODULES = {
    "Client": "qrelgate.library.client",
    **dict.fromkeys(["agreement", "evaluate"], "qrelgate.library.offline"),
    **dict.fromkeys(["AgreementResult", "EvaluationResult"], "qrelgate.library.results"),
    **dict.fromkeys(["BadInput", "Failure", "Refused", "Stopped"], "core.errors"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'qrelgate' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
