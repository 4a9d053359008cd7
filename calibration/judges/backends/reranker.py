"""The kind of judge that is a cross-encoder on this machine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import tanh
from typing import Any

from pydantic import Field

from calibration.judges.backends.base import Grader, JudgeBackend, Parts, Settings
from calibration.judges.prompt import Graded, Question
from core.errors import BadInput
from core.storable import storable
from llm.budget import Budget
from llm.cross_encoder import load_scorer, model_folder, weights_digest
from llm.replies import Answer
from llm.runner import Asker, code_asker
from llm.spec import LONGEST_NAME, Options, Spec

# Openly licensed, multilingual, and it needs no code of its own.
DEFAULT_RERANKER = "BAAI/bge-reranker-v2-m3"


class RerankerOptions(Options):
    revision: str | None = Field(None, pattern=r"^[\w.-]{1,100}$", description="a branch, tag or commit")
    weights: str | None = Field(None, pattern=r"^[0-9a-f]{64}$", description="the SHA-256 of its files")


def plain_grade(score: float, grades: int) -> int:
    """Until a reranker has cut points, the grades share its score's sigmoid evenly."""
    return min(int(grades * (1 + tanh(score / 2)) / 2), grades - 1)


class RerankerBackend(JudgeBackend):
    """A cross-encoder, whose raw reply is its score."""

    kind, label, spec_form = "reranker", "A reranker on this machine", "reranker=MODEL"
    operator_only = gives_scores = is_free = True
    # One call already uses every core.
    concurrency = 1

    @classmethod
    def read_spec(cls, spec: Spec) -> Settings | None:
        if spec.name != cls.kind or len(spec.target) > LONGEST_NAME:
            return None
        return spec.target or DEFAULT_RERANKER, RerankerOptions.check(spec.options())

    @classmethod
    def options_to_save(cls, target: str, options: dict[str, Any]) -> dict[str, Any]:
        folder = model_folder(target, options.get("revision"))
        digest = weights_digest(folder)
        if options.get("weights", digest) != digest:
            raise BadInput(f"The files of {target} have another digest than the one given: {digest}.")
        load_scorer(folder, digest)
        return {**options, "weights": digest}

    @property
    def description(self) -> str:
        return f"The reranker {self.judge.model}"

    @property
    def spec_head(self) -> str:
        return f"reranker={self.judge.model}"

    def score_of(self, grade: int, raw: str) -> float:
        return float(raw)

    @asynccontextmanager
    async def grader(self, parts: Parts, budget: Budget, concurrency: int) -> AsyncIterator[Grader]:
        grades, options = len(parts["rubric"]["grades"]), parts["parameters"]
        scorer: Asker[Question, float] = code_asker(
            load=lambda: load_scorer(
                model_folder(parts["model"], options.get("revision")), options["weights"]
            ),
            arguments=lambda question: (question.query, question.text),
            read=float,
            describe=lambda raised: storable(f"{parts['model']} {raised}")[:400],
            budget=budget,
            concurrency=self.concurrency,
        )
        async with scorer as score:

            async def grade(question: Question) -> Answer[Graded]:
                scored = await score(question)
                if scored.value is None:
                    return Answer(failure=scored.failure, fault=scored.fault)
                graded = Graded(
                    plain_grade(scored.value, grades), f"The reranker's score is {scored.value:.2f}."
                )
                return Answer(graded, raw=repr(scored.value), seconds=scored.seconds)

            yield grade
