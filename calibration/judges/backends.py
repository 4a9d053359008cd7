"""The kinds of judge. All that differs between them is here, in one class for each.

To add a kind, write its class, list it in `BACKENDS`, and run `makemigrations` for the new choice.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from typing import Any, ClassVar, NamedTuple, Protocol

from calibration.judges.prompt import Graded, GradingPrompt, Question, on_scale
from core.errors import BadInput, Refused, Stopped
from core.storable import storable
from llm.budget import Budget
from llm.images import IMAGE_TROUBLE
from llm.model import Model
from llm.own_code import make_instance, source_digest
from llm.replies import Answer, Unusable
from llm.request import RequestFormat
from llm.runner import Ask, Asker, code_asker, model_asker, probe_model
from llm.spec import ClientOptions, ModelOptions, SentOptions, Spec, Whole, between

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
    has_prompt: ClassVar[bool] = False
    # Its grades are stored by pair, so it can't read an altered text, nor share another version's replies.
    has_recorded_grades: ClassVar[bool] = False
    # Whether it is known to cost nothing.
    is_free: ClassVar[bool] = False
    concurrency: ClassVar[int] = 32

    def __init__(self, judge: JudgeVersion) -> None:
        self.judge = judge

    @classmethod
    @abstractmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        """Returns None if the spec is for another kind."""

    @classmethod  # noqa: B027
    def require_loadable(cls, target: str, options: dict[str, Any]) -> None:
        """Raises BadInput if a judge with these settings couldn't run. It is called before one is saved."""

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
        if model := self.chat_model:
            model.require_price(budget)


class GradingOptions(ModelOptions):
    max_document_chars: Whole = between(100, 10**8, whole=True)


class ModelBackend(JudgeBackend):
    """A chat model at an OpenAI-compatible endpoint."""

    kind, label = "openai", "A model at an endpoint"
    spec_form = "openai=MODEL[,base_url=URL,api_key_env=VAR]"
    has_endpoint = has_prompt = True

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        return (spec.target, GradingOptions.check(spec.options())) if spec.names_model else None

    @property
    def description(self) -> str:
        return f"{self.judge.model} at {self.judge.endpoint}"

    @property
    def spec_head(self) -> str:
        return f"openai={self.judge.model},endpoint={self.judge.endpoint}"

    @property
    def chat_model(self) -> Model:
        model: Model = self.judge.endpoint.model(self.judge.model, self.judge.options)
        return model

    @property
    def grading_options(self) -> dict[str, Any]:
        return {k: v for k, v in self.judge.options.items() if k not in ClientOptions.model_fields}

    @property
    def max_document_chars(self) -> int | None:
        limit: int | None = self.judge.options.get("max_document_chars")
        return limit

    def fingerprint_parts(self) -> dict[str, Any]:
        sent = {k: v for k, v in self.judge.options.items() if k in SentOptions.model_fields}
        endpoint = self.judge.endpoint
        return {"source": "", "endpoint": endpoint.base_url, "parameters": sent | endpoint.extras}

    def probed_parts(self, parts: Parts, budget: Budget | None) -> dict[str, Any]:
        self.judge.endpoint.require_open_to(self.judge.project_id)
        reported, request_format = probe_model(self.chat_model, GradingPrompt(parts), PROBE, budget)
        # Stored fingerprints have the request format under the name "dialect".
        return {"reported_model": reported, "dialect": asdict(request_format)}

    def grader(self, parts: Parts, budget: Budget, concurrency: int) -> Asker[Question, Graded]:
        self.judge.endpoint.require_open_to(self.judge.project_id)
        if any(parts[name] != today for name, today in self.fingerprint_parts().items()):
            raise Refused(
                f"The endpoint {self.judge.endpoint} has changed. Calibrate {self.judge.name} again."
            )
        probed, model = RequestFormat(**parts["dialect"]), self.chat_model
        if parts.get("fixed_reply_limit"):
            model = replace(model, parameters={**model.parameters, "max_tokens": probed.max_tokens})
        asker = model_asker(
            model,
            GradingPrompt(parts),
            budget,
            concurrency,
            request_format=probed,
            probed_with=PROBE,
        )
        if parts.get("images_sent"):
            if not self.judge.endpoint.sends_images:
                raise Refused(f"Images are switched off at {self.judge.endpoint}. Calibrate the judge again.")
            asker = _despite_dead_images(GradingPrompt(parts), asker)
        return _from_model_named(parts["reported_model"], asker)


@asynccontextmanager
async def _despite_dead_images(
    prompt: GradingPrompt, asker: Asker[Question, Graded]
) -> AsyncIterator[Grader]:
    """Asks again without the images if the endpoint can't fetch one. People grade such a pair by its text."""
    async with asker as ask:

        async def grade(question: Question) -> Answer[Graded]:
            answer = await ask(question)
            if answer.model is None and IMAGE_TROUBLE.search(answer.failure) and prompt.images_in(question):
                answer = await ask(prompt.without_images(question))
                if answer.value:
                    answer.value = answer.value._replace(
                        reason=f"{answer.value.reason} (Seen without images.)"
                    )
            return answer

        yield grade


@asynccontextmanager
async def _from_model_named(expected: str, asker: Asker[Question, Graded]) -> AsyncIterator[Grader]:
    """Raises ModelChanged as soon as a reply names another model."""
    async with asker as ask:

        async def grade(question: Question) -> Answer[Graded]:
            answer = await ask(question)
            if answer.model not in (None, expected):
                raise ModelChanged(expected, answer.model or "")
            return answer

        yield grade


class LocalBackend(JudgeBackend):
    """A judge that is a Python function of a question and a rubric."""

    @abstractmethod
    def grade_function(self, parts: Parts) -> Callable[[Question, Rubric], Any]:
        """The function returns a grade, or a grade and a reason. It may be `async`."""

    def grader(self, parts: Parts, budget: Budget, concurrency: int) -> Asker[Question, Graded]:
        scale = range(len(parts["rubric"]["grades"]))

        def read(given: Any) -> Graded:
            number, reason = given if isinstance(given, tuple) else (given, "")
            return on_scale(number, reason, scale)

        return code_asker(
            load=lambda: self.grade_function(parts),
            arguments=lambda question: (question, parts["rubric"]),
            read=read,
            describe=lambda raised: storable(f"{parts['model']} {raised}")[:400],
            budget=budget,
            concurrency=concurrency,
        )


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class MockBackend(LocalBackend):
    """Grades by the share of the query's words that the document has."""

    kind, label, spec_form = "mock", "Keyword overlap", "mock"
    is_free = True

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        return ("", {}) if spec.text.strip() == cls.kind else None

    def grade_function(self, parts: Parts) -> Callable[[Question, Rubric], Any]:
        async def grade(question: Question, rubric: Rubric) -> Graded:
            wanted = words_of(question.query)
            found = len(wanted & words_of(question.text))
            number = round((len(rubric["grades"]) - 1) * found / max(len(wanted), 1))
            return Graded(number, f"The document has {found} of the query's {len(wanted)} words.")

        return grade


class RecordedBackend(LocalBackend):
    """Answers with the grades of a file that was read when the judge was saved."""

    kind, label, spec_form = "recorded", "Grades from a file", "recorded=FILE"
    operator_only = has_recorded_grades = is_free = True

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        # A file's name may have commas in it.
        return (spec.text.partition("=")[2].strip(), {}) if spec.name == cls.kind and spec.target else None

    @property
    def model_name(self) -> str:
        return ""

    def grade_function(self, parts: Parts) -> Callable[[Question, Rubric], Any]:
        async def grade(question: Question, rubric: Rubric) -> Graded:
            if question.recorded is None:
                raise Unusable("The file has no grade for this pair, or its document has changed since.")
            return Graded(question.recorded, "Recorded grade.")

        return grade


class CodeBackend(LocalBackend):
    """The operator's own class, with a `grade` method."""

    kind, label, spec_form = "code", "The operator's own code", "module:Class"
    operator_only = True
    # The code may not be safe to run in threads.
    concurrency = 1

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        return (spec.head, spec.options()) if spec.names_class else None

    @classmethod
    def require_loadable(cls, target: str, options: dict[str, Any]) -> None:
        make_instance(target, options, "grade")

    @property
    def description(self) -> str:
        return self.model_name

    @property
    def spec_head(self) -> str:
        return self.model_name

    def fingerprint_parts(self) -> dict[str, Any]:
        return {**super().fingerprint_parts(), "source": source_digest(self.judge.model)}

    def grade_function(self, parts: Parts) -> Any:
        return make_instance(parts["model"], parts["parameters"], "grade").grade


_ALL: tuple[type[JudgeBackend], ...] = (ModelBackend, MockBackend, RecordedBackend, CodeBackend)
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
