"""Loading the operator's own `module:Class`."""

import sys
from hashlib import sha256
from importlib import import_module, reload
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from core.errors import BadInput

_loaded: dict[str, str] = {}


def source_digest(class_path: str) -> str:
    """The SHA-256 of the class's source file, or an empty string if it can't be found."""
    try:
        found = find_spec(class_path.partition(":")[0])
        return sha256(Path(found.origin).read_bytes()).hexdigest() if found and found.origin else ""
    except Exception:
        return ""


def make_instance(class_path: str, options: dict[str, str], method: str) -> Any:
    module_name, _, class_name = class_path.partition(":")
    digest = source_digest(class_path)
    if not digest:
        raise BadInput(
            f"The module {module_name} can't be found. Install it, or put its folder on PYTHONPATH."
        )
    try:
        # A server runs for weeks, and must run the code that the fingerprint names.
        if _loaded.get(module_name, digest) != digest and module_name in sys.modules:
            reload(sys.modules[module_name])
        instance = getattr(import_module(module_name), class_name)(**options)
    except Exception as error:
        raise BadInput(f"{class_path} could not be loaded: {type(error).__name__}: {error}") from error
    _loaded[module_name] = digest
    if not callable(getattr(instance, method, None)):
        raise BadInput(f"{class_path} has no method `{method}`.")
    return instance
