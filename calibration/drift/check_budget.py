"""Stops a job before its first call, if its budget would all go on checking the judge."""

from calibration.drift.statistics import CLOSING_MARGIN
from calibration.gate.models import Freeze
from core.errors import Stopped
from llm.budget import Amount, Budget


class TooSmallForChecks(Stopped):
    pass


def least_for_checks(freeze: Freeze, a_pair: Amount) -> Amount:
    """Returns what the opening and closing checks and a first grade take, given what one pair takes."""
    canaries: int = freeze.canaries["pairs"]
    return a_pair * (round(canaries * (1 + CLOSING_MARGIN)) + 2)


def require_room_for_checks(budget: Budget, least: Amount) -> None:
    if needed := budget.lacks(least):
        raise TooSmallForChecks(
            f"The budget is too small, so nothing was asked. "
            f"The checks at a job's start and end alone need about {needed}."
        )
