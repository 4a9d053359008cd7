"""The kinds of judge that are a Python function."""

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from calibration.judges.backends.base import (
    JudgeBackend,
    Parts,
    Rubric,
    Settings,
)
from calibration.judges.prompt import Graded, Question, on_scale
from core.storable import storable
from llm.budget import Budget
from llm.own_code import make_instance, source_digest
from llm.replies import Unusable
from llm.runner import Asker, code_asker
from llm.spec import Spec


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
            if not isinstance(question.recorded, int):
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
    def options_to_save(cls, target: str, options: dict[str, Any]) -> dict[str, Any]:
        make_instance(target, options, "grade")
        return options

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
