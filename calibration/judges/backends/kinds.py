"""The kinds of judge. All that differs between them is in this folder, in one class for each.

To add a kind, write its class, list it in `BACKENDS`, and run `makemigrations` for the new choice.
"""

from typing import Any, NamedTuple

from calibration.judges.backends.base import JudgeBackend
from calibration.judges.backends.endpoint import ModelBackend
from calibration.judges.backends.local import CodeBackend, MockBackend, RecordedBackend
from calibration.judges.backends.reranker import RerankerBackend
from core.errors import BadInput
from llm.spec import Spec

_ALL: tuple[type[JudgeBackend], ...] = (
    ModelBackend,
    RerankerBackend,
    MockBackend,
    RecordedBackend,
    CodeBackend,
)
BACKENDS = {backend.kind: backend for backend in _ALL}


class JudgeSpec(NamedTuple):
    backend: type[JudgeBackend]
    # The model, the file or the class.
    target: str
    options: dict[str, Any]


def parse_judge_spec(text: str) -> JudgeSpec:
    spec = Spec.parse(text).one_line()
    for backend in BACKENDS.values():
        if settings := backend.read_spec(spec):
            return JudgeSpec(backend, *settings)
    *forms, last = (backend.spec_form for backend in BACKENDS.values())
    raise BadInput(f"A judge is written as {', '.join(forms)} or {last}.")
