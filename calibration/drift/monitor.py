"""Checks a frozen judge for drift during a job. A label is released only once a later check passes."""

from typing import Any
from uuid import UUID, uuid4

from asgiref.sync import sync_to_async
from django.db import transaction
from django.db.models import Max

from calibration.drift.models import CanarySet
from calibration.drift.statistics import Tally, read_check
from calibration.drift.unchecked_replies import (
    release_labels,
    replace_replies,
    require_not_suspended,
    unchecked_sessions,
)
from calibration.gate.freezes import record_check, suspend_freeze
from calibration.gate.models import Freeze
from calibration.judges.backends import Grader
from calibration.judges.models import Reply
from calibration.judges.prompt import Graded, Question
from calibration.pool_labelling.models import Ledger
from core.errors import Stopped
from llm.replies import Answer
from llm.runner import for_each


class DriftMonitor:
    """Runs the drift checks of one worker's session, whose replies carry its id until a check covers them."""

    def __init__(self, freeze: Freeze, ledger: Ledger, concurrency: int) -> None:
        self.id = uuid4()
        self.freeze, self._ledger, self._concurrency = freeze, ledger, concurrency
        self._baseline = Tally(freeze.canaries["changed"], freeze.canaries["asked"])
        self._canaries = CanarySet.objects.get(pk=freeze.canaries["set"]).canaries
        self._adopted: dict[UUID, int] = {}

    async def check(self, grade: Grader) -> int:
        """Asks the canaries, then releases earlier labels or suspends the freeze. Returns how many rounds."""
        number, newest = await sync_to_async(self._begin)()
        questions = [Question(**canary["question"]) for canary in self._canaries]
        rounds: list[Tally] = []
        reading = "ask_again"
        while reading == "ask_again":
            answers = await self._ask(grade, questions)
            rounds.append(_tally([canary["grade"] for canary in self._canaries], answers))
            reading = read_check(baseline=self._baseline, rounds=rounds, number=number)
        tally = Tally(*map(sum, zip(*rounds, strict=True)))
        await sync_to_async(self._record)("canary answers", tally, number, passed=reading == "steady")
        await sync_to_async(release_labels)(self.freeze, {**self._adopted, self.id: newest})
        self._adopted.clear()
        return len(rounds)

    async def adopt_unchecked_replies(self, grade: Grader) -> int:
        """Takes on replies that no check followed, as after a crash, for the next check to cover.

        Canaries speak only for the model that answers now. So the newest replies of each session are asked
        again: a swap that outlasted them shows as drift, and the answers of a later one are replaced.
        """
        found = await sync_to_async(unchecked_sessions)(self.freeze, but=self.id)
        for session in found:
            answers = await self._ask(grade, [item.question for item in session.items])
            if not session.whole:
                number, _ = await sync_to_async(self._begin)()
                tally = _tally([reply.grade for reply in session.replies], answers)
                steady = read_check(baseline=self._baseline, rounds=[tally], number=number) != "drifted"
                await sync_to_async(self._record)(
                    "stored answers that were asked again", tally, number, passed=steady
                )
            await sync_to_async(replace_replies)(self.freeze, session, answers, self.id)
        self._adopted |= {session.watch: session.newest for session in found}
        return len(found)

    async def require_answer(self, grade: Grader) -> None:
        """Asks one canary, and raises Stopped if that fails too: then the endpoint is down."""
        await self._ask(grade, [Question(**self._canaries[0]["question"])])

    async def _ask(self, grade: Grader, questions: list[Question]) -> list[Answer[Graded]]:
        answers: dict[int, Answer[Graded]] = {}

        async def ask(place: int) -> None:
            answers[place] = await grade(questions[place])
            if answers[place].fault:
                raise Stopped(f"The endpoint has stopped answering. {answers[place].failure}")

        await for_each(range(len(questions)), ask, self._concurrency)
        return [answers[place] for place in range(len(questions))]

    @transaction.atomic
    def _begin(self) -> tuple[int, int]:
        ledger = Ledger.objects.select_for_update().get(pk=self._ledger.pk)
        ledger.checks += 1
        ledger.save(update_fields=["checks"])
        return ledger.checks, Reply.objects.aggregate(newest=Max("pk"))["newest"] or 0

    def _record(self, what: str, tally: Tally, number: int, *, passed: bool) -> None:
        summary = (
            f"{tally.changed} of {tally.asked} {what} differed. When it was frozen, the judge differed "
            f"from itself on {self._baseline.changed} of {self._baseline.asked}."
        )
        details: dict[str, Any] = {"job": self._ledger.job_id, "number": number, **tally._asdict()}
        with transaction.atomic():
            record_check(freeze=self.freeze, kind="canary", passed=passed, summary=summary, details=details)
            if not passed:
                suspend_freeze(freeze=self.freeze, reason=f"The model behind the name has changed: {summary}")
        require_not_suspended(self.freeze)


def _tally(before: list[int | None], answers: list[Answer[Graded]]) -> Tally:
    after = [answer.value.grade if answer.value else None for answer in answers]
    return Tally(sum(a != b for a, b in zip(before, after, strict=True)), len(before))
