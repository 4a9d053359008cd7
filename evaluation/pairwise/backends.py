"""The kinds of side-by-side judge, one class for each: its spec, its cache keys and how it is asked."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from math import log2
from pathlib import Path
from typing import Any, ClassVar, Self

import orjson

from calibration.judges.backends.local import words_of
from core.errors import BadInput
from evaluation.pairwise.judge import (
    PairwiseJudge,
    PairwiseVerdict,
    is_registered,
    one_line,
    registered_judge,
)
from evaluation.pairwise.lists import Query, Result
from evaluation.pairwise.prompt import PROMPT, PROMPT_VERSION, OrderedLists, PairwisePrompt
from llm.budget import Budget
from llm.cache import digest_of
from llm.estimate import guess_tokens
from llm.model import Model, Price, free
from llm.own_code import make_instance
from llm.replies import Unusable
from llm.runner import Asker, code_asker, model_asker
from llm.spec import LONGEST_NAME, ModelOptions, Number, Options, Spec, Whole, between

CONCURRENCY = 16
USUAL_CHARS = 400
FORMS = "openai=MODEL[,base_url=URL,max_product_chars=400], mock[=margin=0.05] or module:Class"


@dataclass(frozen=True)
class PairwiseBackend(ABC):
    """The side-by-side judge that a spec names."""

    # The model, the class or the registered name.
    target: str
    options: dict[str, Any]
    # An endpoint gives its own, which adds its address and key.
    make_model: Callable[[str, Mapping[str, Any]], Model] = Model.of

    operator_only: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def read_spec(cls, spec: Spec) -> Self | None:
        """Returns None if the spec is for another kind."""

    @abstractmethod
    def digest_parts(self) -> dict[str, Any]:
        """All that the judge's verdicts depend on."""

    @abstractmethod
    def asker(self, budget: Budget) -> Asker[OrderedLists, PairwiseVerdict]: ...

    @property
    def name(self) -> str:
        return self.target

    @property
    def names_endpoint(self) -> bool:
        """Whether its address must be looked up among the operator's endpoints."""
        return False

    @property
    def price(self) -> Price | None:
        return free

    def require_price(self, budget: Budget) -> None:  # noqa: B027
        """Raises Refused if the budget limits a cost that can't be known."""

    def input_tokens(self, questions: Sequence[OrderedLists]) -> list[int]:
        """Guesses the tokens of each call to a model that these questions would take."""
        return []

    @cached_property
    def digest(self) -> str:
        return digest_of(self.digest_parts())

    def cache_key(self, question: OrderedLists) -> str:
        content = orjson.dumps([self.digest, question], _compared_fields, orjson.OPT_PASSTHROUGH_DATACLASS)
        return sha256(content).hexdigest()


def _compared_fields(part: Any) -> dict[str, Any]:
    """Leaves out of a cache key what a dataclass holds only for pages."""
    return {field.name: getattr(part, field.name) for field in fields(part) if field.compare}


class PairwiseOptions(ModelOptions):
    max_product_chars: Whole = between(1, 10**6, whole=True)


class ModelBackend(PairwiseBackend):
    """A chat model at an OpenAI-compatible endpoint."""

    @classmethod
    def read_spec(cls, spec: Spec) -> Self | None:
        if not spec.names_model:
            return None
        return cls(spec.target, PairwiseOptions.check(spec.one_line().options()))

    @cached_property
    def model(self) -> Model:
        return self.make_model(self.target, self.options)

    @property
    def prompt(self) -> PairwisePrompt:
        return PairwisePrompt(self.options.get("max_product_chars", USUAL_CHARS))

    @property
    def name(self) -> str:
        return f"openai={self.target}"

    @property
    def names_endpoint(self) -> bool:
        return "endpoint" in self.options

    @property
    def price(self) -> Price | None:
        return self.model.price

    def require_price(self, budget: Budget) -> None:
        self.model.require_price(budget)

    def input_tokens(self, questions: Sequence[OrderedLists]) -> list[int]:
        tokens = [int(guess_tokens(self.prompt.messages(question))) for question in questions]
        # One more call probes the endpoint.
        return [*tokens, min(tokens)] if tokens else []

    def digest_parts(self) -> dict[str, Any]:
        judge = [self.name, self.model.base_url, self.model.parameters, self.prompt.most_chars]
        return {"judge": judge, "version": str(PROMPT_VERSION), "prompt": PROMPT, **self.model.extras}

    def asker(self, budget: Budget) -> Asker[OrderedLists, PairwiseVerdict]:
        empty = OrderedLists(Query("test"), [], [])
        return model_asker(self.model, self.prompt, budget, CONCURRENCY, probe_with=empty)


class LocalBackend(PairwiseBackend):
    """A `PairwiseJudge` in Python. It is loaded when it is first needed."""

    @abstractmethod
    def load(self) -> PairwiseJudge: ...

    @cached_property
    def judge(self) -> PairwiseJudge:
        return self.load()

    def code_digest(self) -> str:
        file = Path(inspect.getfile(self.judge.compare))
        return sha256(file.read_bytes()).hexdigest() if file.is_file() else ""

    def digest_parts(self) -> dict[str, Any]:
        version = str(getattr(self.judge, "prompt_version", 1))
        return {"judge": [self.name, self.options], "version": version, "prompt": self.code_digest()}

    def asker(self, budget: Budget) -> Asker[OrderedLists, PairwiseVerdict]:
        def read(verdict: object) -> PairwiseVerdict:
            if not isinstance(verdict, PairwiseVerdict):
                raise Unusable(f"{self.name} returned {type(verdict).__name__}, not a PairwiseVerdict.")
            return verdict

        return code_asker(
            load=lambda: self.judge.compare,
            arguments=lambda lists: (lists.query, list(lists.first), list(lists.second)),
            read=read,
            describe=lambda raised: one_line(f"{self.name} {raised}"),
            budget=budget,
            concurrency=CONCURRENCY,
        )


class KeywordJudge(PairwiseJudge):
    """The mock: a list scores the share of the query's words in each result, discounted by rank."""

    def __init__(self, margin: float = 0.05) -> None:
        self.margin = margin

    async def compare(self, query: Query, a: Sequence[Result], b: Sequence[Result]) -> PairwiseVerdict:
        wanted = words_of(query.text)
        weights = [1 / log2(rank + 2) for rank in range(max(len(a), len(b)))]

        def score(results: Sequence[Result]) -> float:
            found = (len(wanted & words_of(result.text)) / max(len(wanted), 1) for result in results)
            return sum(share * weight for share, weight in zip(found, weights, strict=False)) / sum(weights)

        first, second = score(a), score(b)
        winner = "tie" if abs(first - second) <= self.margin else "A" if first > second else "B"
        return PairwiseVerdict(
            winner, f"List A has {first:.0%} of the query's words, and list B {second:.0%}."
        )


class MockOptions(Options):
    margin: Number = between(0, 1)


class MockBackend(LocalBackend):
    operator_only = False

    @classmethod
    def read_spec(cls, spec: Spec) -> Self | None:
        return cls("mock", MockOptions.check(spec.options(no_target=True))) if spec.name == "mock" else None

    def load(self) -> PairwiseJudge:
        return KeywordJudge(**self.options)

    def code_digest(self) -> str:
        """Fixed, so that an edit to this file keeps cached verdicts. To drop them, raise `prompt_version`."""
        return "eab0b1d5bfc5796035e4e121be8b806f592ba523ecb1ea831a15767ddacc73f5"


class CodeBackend(LocalBackend):
    """The operator's own `module:Class`."""

    @classmethod
    def read_spec(cls, spec: Spec) -> Self | None:
        return cls(spec.head, spec.one_line().options()) if spec.names_class else None

    def load(self) -> PairwiseJudge:
        judge: PairwiseJudge = make_instance(self.target, self.options, "compare")
        return judge


class RegisteredBackend(LocalBackend):
    """A class that was given a name with `register_pairwise_judge`."""

    @classmethod
    def read_spec(cls, spec: Spec) -> Self | None:
        known = len(spec.name) <= LONGEST_NAME and is_registered(spec.name)
        return cls(spec.name, spec.options(no_target=True)) if known else None

    def load(self) -> PairwiseJudge:
        try:
            return registered_judge(self.target)(**self.options)
        except Exception as error:
            raise BadInput(f"{self.target} could not be loaded: {type(error).__name__}: {error}") from error


BACKENDS: tuple[type[PairwiseBackend], ...] = (ModelBackend, CodeBackend, MockBackend, RegisteredBackend)


def parse_pairwise_spec(text: str) -> PairwiseBackend:
    spec = Spec.parse(text)
    for backend in BACKENDS:
        if judge := backend.read_spec(spec):
            return judge
    raise BadInput(f"A side-by-side judge is written as {FORMS}.")
