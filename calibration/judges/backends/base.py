"""What every kind of judge has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

from calibration.judges.prompt import Graded, Question
from core.errors import Stopped
from llm.budget import Budget
from llm.model import Model
from llm.runner import Ask, Asker
from llm.spec import Spec

Grader = Ask[Question, Graded]
Parts = Mapping[str, Any]
Rubric = Mapping[str, Any]
# A spec's model, file or class, and its options.
Settings = tuple[str, dict[str, Any]]

PROBE = Question("boiling point of water", (("text", "At sea level, water boils at 100 °C."),))


class JudgeVersion(Protocol):
    """What a backend reads of a stored judge."""

    name: Any
    model: Any
    options: Any
    endpoint: Any
    project_id: Any


class ModelChanged(Stopped):
    def __init__(self, expected: str, reported: str) -> None:
        super().__init__(
            f"The endpoint reports the model {reported[:200]!r}, where it reported {expected!r}."
        )


class JudgeBackend(ABC):
    """How one kind of judge is written, described, fingerprinted and asked."""

    kind: ClassVar[str]
    label: ClassVar[str]
    # How its spec is written, for error messages.
    spec_form: ClassVar[str]
    operator_only: ClassVar[bool] = False
    has_endpoint: ClassVar[bool] = False
    has_prompt = False
    # Its grades are stored by pair, so it can't read an altered text, nor share another version's replies.
    has_recorded_grades = False
    # Its cut points apply to a score of its own, and not to its grade.
    gives_scores: ClassVar[bool] = False
    # Whether it is known to cost nothing.
    is_free = False
    concurrency = 32

    def __init__(self, judge: JudgeVersion) -> None:
        self.judge = judge

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        """Returns None if the spec is for another kind."""
        return None

    @classmethod
    def options_to_save(cls, target: str, options: dict[str, Any]) -> dict[str, Any]:
        """Raises BadInput if a judge with these settings couldn't run. It is called before one is saved."""
        return options

    @abstractmethod
    def grader(self, parts: Parts, budget: Budget, concurrency: int) -> Asker[Question, Graded]:
        """Opens the judge for asking, as the fingerprint's `parts` describe it."""

    @property
    def description(self) -> str:
        return self.label

    @property
    def spec_head(self) -> str:
        """The judge's spec, up to its options."""
        return self.kind

    @property
    def model_name(self) -> str:
        """The model or class, as a table of versions shows it."""
        return str(self.judge.model)

    @property
    def chat_model(self) -> Model | None:
        """The model whose tokens are paid for, if there is one."""
        return None

    @property
    def chat_models(self) -> list[Model]:
        """Every model that is paid for a pair."""
        return [model] if (model := self.chat_model) else []

    @property
    def calls_a_pair(self) -> int:
        return 1

    def score_of(self, grade: int, raw: str) -> float:
        """The number that cut points apply to, from a reply's grade and its raw text."""
        return grade

    @property
    def grading_options(self) -> dict[str, Any]:
        """The options that can change a grade. An edit to one makes a new version."""
        return dict(self.judge.options)

    @property
    def max_document_chars(self) -> int | None:
        return None

    def fingerprint_parts(self) -> dict[str, Any]:
        """The kind's own parts of a fingerprint, as far as they are known without a call."""
        return {"source": "", "endpoint": "", "parameters": self.grading_options}

    def probed_parts(self, parts: Parts, budget: Budget | None) -> dict[str, Any]:
        """The parts of a fingerprint that only a call can tell."""
        return {}

    def require_price(self, budget: Budget) -> None:
        for model in self.chat_models:
            model.require_price(budget)
