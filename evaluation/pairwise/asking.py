"""Putting questions to a judge of any kind, within a budget."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from calibration.judges.answer import Answer
from calibration.judges.budget import Budget
from calibration.judges.crew import for_each
from calibration.judges.graders import ONE_CALL
from core.errors import Stopped
from evaluation.pairwise.judge import PairwiseVerdict, one_line
from evaluation.pairwise.lists import Query
from evaluation.pairwise.prompt import SCHEMA, Showing, read_verdict
from evaluation.pairwise.spec import Chosen

AT_ONCE = 16
MOST_FAULTS_IN_A_ROW = 8
Reply = Answer[PairwiseVerdict]
Ask = Callable[[Showing], Awaitable[Reply]]


def ask_all(
    judge: Chosen,
    showings: Mapping[str, Showing],
    budget: Budget,
    keep: Callable[[dict[str, Reply]], None],
    should_stop: Callable[[], bool],
) -> None:
    """Hands `keep` the new replies twice a second. The loop rests meanwhile, so it may use a database."""
    fresh: dict[str, Reply] = {}
    faults = 0

    async def ask_each() -> None:
        async with _open(judge, budget) as ask:

            async def one(key: str) -> None:
                nonlocal faults
                if should_stop():
                    raise Stopped("It was told to stop.")
                fresh[key] = reply = await ask(showings[key])
                faults = faults + 1 if reply.fault else 0
                if faults >= MOST_FAULTS_IN_A_ROW:
                    raise Stopped(reply.failure)

            await for_each(showings, one, AT_ONCE)

    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(ask_each())
        while not task.done():
            try:
                runner.run(asyncio.wait([task], timeout=0.5))
            finally:
                keep(dict(fresh))
                fresh.clear()
        task.result()


@asynccontextmanager
async def _open(judge: Chosen, budget: Budget) -> AsyncIterator[Ask]:
    if judge.model is None:
        yield lambda showing: _ask_code(judge, showing, budget)
        return

    from calibration.judges.chat import Chat

    async with Chat(judge.model, budget=budget, concurrency=AT_ONCE) as chat:
        await chat.settle(Showing(Query("test"), [], []).messages(judge.most_chars), SCHEMA)
        yield lambda showing: chat.ask(showing.messages(judge.most_chars), SCHEMA, read_verdict)


async def _ask_code(judge: Chosen, showing: Showing, budget: Budget) -> Reply:
    compare: Any = judge.code.compare
    given: Any = showing.query, list(showing.first), list(showing.second)
    await budget.hold(ONE_CALL)
    try:
        awaited = inspect.iscoroutinefunction(compare)
        verdict = await (compare(*given) if awaited else asyncio.to_thread(compare, *given))
        if not isinstance(verdict, PairwiseVerdict):
            return Answer(failure=f"{judge.name} returned {type(verdict).__name__}, not a PairwiseVerdict.")
        return Answer(verdict)
    except (Exception, SystemExit) as error:
        cause = one_line(f"{judge.name} raised {type(error).__name__}: {error}")
        return Answer(failure=cause, fault=isinstance(error, ConnectionError | TimeoutError))
    finally:
        budget.settle(ONE_CALL, ONE_CALL)
