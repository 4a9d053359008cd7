from collections.abc import Awaitable, Callable
from typing import TypeVar

from asgiref.sync import async_to_sync

from calibration.actions.fingerprints import forget_replies
from calibration.actions.freezes import record_check, suspend_freeze
from calibration.judges.budget import Budget
from calibration.judges.graders import Grader, ModelChanged, open_grader
from calibration.models.fingerprint import Fingerprint
from calibration.selectors.judges import model_of
from core.errors import Refused

T = TypeVar("T")


def with_grader(
    fingerprint: Fingerprint, budget: Budget, concurrency: int, use: Callable[[Grader], Awaitable[T]]
) -> T:
    """Runs `use` on an event loop, while this thread does its database work through `sync_to_async`."""

    model = model_of(fingerprint.judge, fingerprint.parts)

    async def run() -> T:
        async with open_grader(fingerprint.parts, model, budget, concurrency) as grader:
            return await use(grader)

    try:
        return async_to_sync(run)()
    except ModelChanged as change:
        forget_replies(fingerprint=fingerprint)
        for freeze in fingerprint.freezes.filter(suspended_at=None):
            record_check(freeze=freeze, kind="canary", passed=False, summary=str(change), details={})
            suspend_freeze(freeze=freeze, reason=str(change))
        raise Refused(
            f"{change} Any freeze of it is suspended: calibrate {fingerprint.judge.name} again."
        ) from None
