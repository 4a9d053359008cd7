"""The four kinds of judge behind one call: `await grade(question)`."""

import asyncio
import inspect
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from calibration.judges.answer import Answer
from calibration.judges.budget import Amount, Budget
from calibration.judges.completion import Unusable
from calibration.judges.dialect import Dialect
from calibration.judges.model import Model
from calibration.judges.own_code import make_instance
from calibration.judges.prompt import Prompt, on_scale
from calibration.judges.question import Graded, Question
from core.errors import Stopped
from core.storable import storable

Grader = Callable[[Question], Awaitable[Answer[Graded]]]
Rubric = Mapping[str, Any]
ONE_CALL = Amount(calls=1)


class ModelChanged(Stopped):
    def __init__(self, expected: str, reported: str) -> None:
        super().__init__(
            f"The endpoint reports the model {reported[:200]!r}, where it reported {expected!r}."
        )


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


async def keyword_overlap(question: Question, rubric: Rubric) -> Graded:
    wanted = words_of(question.query)
    found = len(wanted & words_of(question.text))
    grade = round((len(rubric["grades"]) - 1) * found / max(len(wanted), 1))
    return Graded(grade, f"The document has {found} of the query's {len(wanted)} words.")


async def recorded(question: Question, rubric: Rubric) -> Graded:
    if question.recorded is None:
        raise Unusable("The file has no grade for this pair, or its document has changed since.")
    return Graded(question.recorded, "Recorded grade.")


def local_grader(parts: Mapping[str, Any], budget: Budget, concurrency: int) -> Grader:
    method: Any = {"mock": keyword_overlap, "recorded": recorded}.get(parts["kind"])
    method = method or make_instance(parts["model"], parts["parameters"], "grade").grade
    awaited, slots = inspect.iscoroutinefunction(method), asyncio.Semaphore(concurrency)
    rubric, scale = parts["rubric"], range(len(parts["rubric"]["grades"]))

    async def grade(question: Question) -> Answer[Graded]:
        async with slots:
            await budget.hold(ONE_CALL)
            started = time.monotonic()
            try:
                given = await (
                    method(question, rubric) if awaited else asyncio.to_thread(method, question, rubric)
                )
                number, reason = given if isinstance(given, tuple) else (given, "")
                return Answer(on_scale(number, reason, scale), seconds=time.monotonic() - started)
            except Unusable as unusable:
                return Answer(failure=str(unusable))
            except Exception as error:
                cause = storable(f"{parts['model']} raised {type(error).__name__}: {error}")[:400]
                return Answer(failure=cause, fault=isinstance(error, ConnectionError | TimeoutError))
            finally:
                budget.settle(ONE_CALL, ONE_CALL)

    return grade


@asynccontextmanager
async def open_grader(
    parts: Mapping[str, Any], model: Model | None, budget: Budget, concurrency: int
) -> AsyncIterator[Grader]:
    if model is None:
        yield local_grader(parts, budget, concurrency)
        return

    from calibration.judges.chat import Chat

    prompt, dialect = Prompt(parts), Dialect(**parts["dialect"])
    async with Chat(model, dialect=dialect, budget=budget, concurrency=concurrency) as chat:

        async def grade(question: Question) -> Answer[Graded]:
            answer = await chat.ask(prompt.messages(question), prompt.schema, prompt.read)
            if answer.model not in (None, parts["reported_model"]):
                raise ModelChanged(parts["reported_model"], answer.model or "")
            return answer

        yield grade
