"""Gets structured answers from an OpenAI-compatible endpoint, with retries and within a budget."""

import asyncio
import random
import time
from collections.abc import Callable
from itertools import count
from typing import Any, Self, TypeVar

import orjson

from core.errors import BadInput, Stopped
from llm.budget import Amount, Budget
from llm.connection import Connection, Fault, Rejected, TooLong
from llm.model import Model, free
from llm.pace import Pace
from llm.replies import Answer, Completion, Declined, Unusable
from llm.request import Messages, RequestFormat, Schema

T = TypeVar("T")

UNUSABLE_TRIES = 8
DECLINED_TRIES = 3
THROTTLED_TRIES = 30
PROBE_RETRIES = 5
# In tokens. A count below it is no sign of a prompt that was cut.
SMALLEST_CONTEXT = 1000


class Chat:
    """An open connection to one model. Features use it through `llm.runner`."""

    def __init__(
        self,
        model: Model,
        *,
        request_format: RequestFormat | None = None,
        budget: Budget | None = None,
        concurrency: int = 16,
    ) -> None:
        self.model, self.budget, self.pace = model, budget or Budget(), Pace(concurrency)
        self.format = request_format or RequestFormat.first_try(model.parameters)
        model.require_price(self.budget)
        self._price = model.price or free
        self._connection = Connection(model)
        self._ended: Stopped | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._connection.close()

    async def probe(self, messages: Messages, schema: Schema) -> str:
        """Finds the format that the endpoint takes, and returns the model's name as it reports it."""
        while True:
            try:
                retries = min(self.model.retries, PROBE_RETRIES)
                completion = await self._complete(messages, schema, Answer(), retries)
            except Fault as fault:
                raise Stopped(fault.cause) from None
            except TooLong as rejection:
                raise BadInput(
                    f"The prompt and a reply of {self.format.max_tokens:,} tokens don't fit the model. "
                    f"Shorten the prompt, or give a smaller max_tokens. {rejection.said}"
                ) from None
            except Rejected as rejection:
                self.format = self.format.after_rejection(rejection.cause, self.model.parameters)
            else:
                roomier = self.format.for_reasoning(self.model.parameters)
                if not completion.reasoned or roomier == self.format:
                    return completion.model
                self.format = roomier

    async def ask(self, messages: Messages, schema: Schema, read: Callable[[dict[str, Any]], T]) -> Answer[T]:
        """Asks until `read` accepts a reply or the tries run out. Raises Stopped if no call can succeed."""
        answer: Answer[T] = Answer()
        for tries in count(1):
            try:
                completion = await self._complete(messages, schema, answer, self.model.retries)
                answer.model, answer.raw = completion.model, completion.text or completion.refusal
                _require_whole(messages[-1]["content"], completion)
                answer.value = read(completion.json_object())
            except Unusable as unusable:
                if tries < (DECLINED_TRIES if isinstance(unusable, Declined) else UNUSABLE_TRIES):
                    continue
                answer.failure = str(unusable)
            except Rejected as rejection:
                answer.failure, answer.fault = rejection.cause, not rejection.for_its_text
            except Fault as fault:
                answer.failure, answer.fault = fault.cause, True
            break
        return answer

    async def _complete(
        self, messages: Messages, schema: Schema, answer: Answer[T], retries: int
    ) -> Completion:
        body = orjson.dumps({"model": self.model.name, "messages": messages, **self.format.request(schema)})
        faults = throttles = 0
        while True:
            async with self.pace:
                try:
                    return await self._call(body, answer)
                except Fault as fault:
                    faults, throttles = faults + (not fault.throttled), throttles + fault.throttled
                    if faults > retries or throttles >= THROTTLED_TRIES:
                        raise
                    if fault.throttled:
                        self.pace.throttled()
                    backoff = min(0.1 * 2 ** (faults + throttles), 30) * random.uniform(0.5, 1)
                    # The slot stays taken, so that others don't rush in where this call was turned away.
                    await asyncio.sleep(fault.wait or backoff)

    async def _call(self, body: bytes, answer: Answer[T]) -> Completion:
        # No tokeniser makes more tokens than there are bytes.
        longest = self.format.max_tokens
        worst = Amount(1, len(body) + longest, self._price(len(body), 0, longest))
        if self._ended:
            raise self._ended
        await self.budget.hold(worst)
        used: Amount | None = Amount(calls=1)
        started = time.monotonic()
        try:
            completion, headers = await self._connection.send(body)
            used = None
            if completion.usage:
                sent, _, written = completion.usage
                used = Amount(1, sent + written, self._price(*completion.usage))
                answer.input_tokens += sent
                answer.output_tokens += written
                answer.cost += used.cost
            answer.seconds += time.monotonic() - started
            self.pace.answered(headers, (used or worst).tokens)
            return completion
        except (Fault, Rejected) as failure:
            used = None if failure.unsure else used
            raise
        except Stopped as stop:
            self._ended = stop
            raise
        finally:
            self.budget.settle(worst, used)


def _require_whole(question: str, completion: Completion) -> None:
    """Raises TooLong if the server read only a part of the prompt, as Ollama does past its context."""
    read = completion.usage[0] if completion.usage else 0
    if read >= SMALLEST_CONTEXT and read < (words := len(question.split())):
        raise TooLong(f"The server read {read:,} tokens of a text with {words:,} words.")
