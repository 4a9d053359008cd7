"""Has a frozen judge changed? Its answers on the canaries are held against its own earlier steadiness."""

from collections.abc import Sequence
from math import comb
from typing import Literal, NamedTuple

CANARIES = 100
# When a judge is frozen, each canary is asked this many times after the answer that all are compared with.
BASELINE_REPEATS = 3
MAX_ROUNDS = 3
RISK_OF_A_JOB = 0.01
DOUBT = 0.05
# How many labels a worker stores between checks, besides those at its start and its end.
FIRST_GAP = 2000
LONGEST_GAP = 16_000
# Room for a closing check that needs more retries than the opening one did.
CLOSING_MARGIN = 1.2

Reading = Literal["steady", "ask_again", "drifted"]


class Tally(NamedTuple):
    """How many answers differed from the canary's first answer, and how many were asked for."""

    changed: int
    asked: int


def read_check(*, baseline: Tally, rounds: Sequence[Tally], number: int) -> Reading:
    """What the rounds of a job's `number`-th check show so far, counting checks from 1.

    A round asks every canary once, and nearly every check ends after one. Check k may take
    1 / (k (k + 1)) of the job's risk, which sums to all of it however many checks there are.
    """
    check = Tally(sum(changed for changed, _ in rounds), sum(asked for _, asked in rounds))
    p_value = _fisher_exact(Tally(*baseline), check)
    if p_value <= RISK_OF_A_JOB / (number * (number + 1)) / MAX_ROUNDS:
        return "drifted"
    return "ask_again" if p_value <= DOUBT and len(rounds) < MAX_ROUNDS else "steady"


def _fisher_exact(baseline: Tally, check: Tally) -> float:
    """The chance that so many of all the changes fall in the check, if nothing has changed."""
    changed = baseline.changed + check.changed
    ways = sum(
        comb(check.asked, here) * comb(baseline.asked, changed - here)
        for here in range(check.changed, changed + 1)
    )
    return ways / comb(baseline.asked + check.asked, changed)


def gap_after(checks: int) -> int:
    """Labels until the next check. Gaps double, so that checks are early at first and cheap in the end."""
    return min(FIRST_GAP << min(checks, 10), LONGEST_GAP)


def checks_for(labels: int) -> int:
    """How many checks a job of so many labels makes."""
    checks = 0
    while (labels := labels - gap_after(checks)) > 0:
        checks += 1
    return checks + 2
