"""One worker's turn at a labelling job: check, label while checking, check."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable

from asgiref.sync import sync_to_async

from calibration.asking.outbox import Order, Outbox
from calibration.asking.release import require_standing
from calibration.asking.schedule import CLOSING_MARGIN, gap_after
from calibration.asking.watch import Watch
from calibration.judges.backends import Grader
from calibration.selectors.pool_labels import failed_replies
from calibration.selectors.questions import BATCH
from calibration.selectors.standing import require_freeze
from jobs.work import Work
from llm.budget import Amount, Budget, OverBudget
from llm.runner import for_each

STORE_SECONDS = 0.1
LICENCE_SECONDS = 2
FAULTS_IN_A_ROW = 10


class Turn:
    def __init__(self, work: Work, watch: Watch, budget: Budget, grade: Grader, concurrency: int) -> None:
        self._work, self._watch, self._budget, self._grade = work, watch, budget, grade
        self._concurrency = concurrency
        self._outbox = Outbox(work, watch.freeze, watch.id)
        self._ahead: asyncio.Queue[list[Order] | None] = asyncio.Queue(1 + concurrency // 64)
        self._errors: list[Exception] = []
        self._asking = True
        self._faults = self._checked = 0
        self._reported = Amount()

    async def run(self) -> bool:
        """True if this worker saw the end of the job."""
        try:
            await self._open()
            await self._label()
            return await self._close()
        finally:
            self._report_spend()

    async def _open(self) -> None:
        self._work.report(step="Checking the judge")
        await self._watch.adopt_leftovers(self._grade)
        before = self._budget.committed
        rounds = await self._watch.check(self._grade)
        one_round = (self._budget.committed - before) * (1 / rounds)
        self._budget.kept = one_round * CLOSING_MARGIN + self._budget.largest_call

    async def _label(self) -> None:
        self._work.report(step="Labelling the pool")
        async with asyncio.TaskGroup() as group:
            claiming = group.create_task(self._claim_chunks())
            group.create_task(self._noting_errors(self._keep_storing()))
            group.create_task(self._noting_errors(self._keep_checking()))
            # A few more than may be in flight, so that a free slot is filled at once.
            await self._noting_errors(for_each(self._orders(), self._ask, self._concurrency * 9 // 8))
            self._asking = False
            claiming.cancel()
        await sync_to_async(self._outbox.store)()

    async def _close(self) -> bool:
        for error in self._errors:
            if not isinstance(error, OverBudget):
                raise error
        self._budget.kept = Amount()
        is_last = await sync_to_async(self._work.closing)()
        adopted = is_last and await self._watch.adopt_leftovers(self._grade)
        if adopted or self._outbox.stored > self._checked:
            self._work.report(step="Checking the judge")
            await self._watch.check(self._grade)
        if self._errors and not is_last:
            raise self._errors[0]
        return is_last

    async def _noting_errors(self, step: Awaitable[None]) -> None:
        try:
            await step
        except Exception as error:
            self._errors.append(error)

    async def _claim_chunks(self) -> None:
        try:
            claimed = False
            while not self._errors and (chunk := await sync_to_async(self._work.claim)()):
                claimed = True
                await self._ahead.put(await sync_to_async(self._outbox.take)(chunk.data["pairs"], chunk))
            # With only the closing left, the job was resumed to try its failed pairs again.
            if not claimed and not self._work.should_stop():
                failed = [
                    pk async for pk in failed_replies(self._watch.freeze).values_list("pair", flat=True)
                ]
                for start in range(0, len(failed), BATCH):
                    await self._ahead.put(
                        await sync_to_async(self._outbox.take)(failed[start : start + BATCH])
                    )
        except Exception as error:
            self._errors.append(error)
        await self._ahead.put(None)

    async def _orders(self) -> AsyncIterator[Order]:
        while (orders := await self._ahead.get()) is not None:
            for order in orders:
                if self._errors or self._work.should_stop():
                    return
                yield order

    async def _ask(self, order: Order) -> None:
        answer = await self._grade(order.item.question)
        self._outbox.put(order, answer)
        self._faults = self._faults + 1 if answer.fault else 0
        if self._faults == FAULTS_IN_A_ROW:
            self._faults = 0
            await self._watch.require_answer(self._grade)

    async def _keep_storing(self) -> None:
        licensed = time.monotonic()
        while self._asking:
            await asyncio.sleep(STORE_SECONDS)
            await sync_to_async(self._outbox.store)()
            self._report_spend()
            if time.monotonic() > licensed + LICENCE_SECONDS:
                await self._noting_errors(sync_to_async(self._require_licence)())
                licensed = time.monotonic()

    async def _keep_checking(self) -> None:
        checks = 0
        while self._asking and not self._errors:
            if (stored := self._outbox.stored) >= self._checked + gap_after(checks):
                await self._watch.check(self._grade)
                self._checked, checks = stored, checks + 1
            await asyncio.sleep(STORE_SECONDS)

    def _require_licence(self) -> None:
        require_standing(self._watch.freeze)
        require_freeze(judge=self._watch.freeze.fingerprint.judge)

    def _report_spend(self) -> None:
        new, self._reported = self._budget.spent - self._reported, self._budget.spent
        sums = {"spend": new.cost, "tokens": new.tokens, "calls": new.calls}
        self._work.advance(0, **{name: amount for name, amount in sums.items() if amount})
