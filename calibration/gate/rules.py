"""The gate's fixed numbers. Nothing heavy is imported here, so models and forms may use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypedDict

PAIRS_A_LOOK = 25
LOOKS = tuple(range(50, 1601, PAIRS_A_LOOK))
# A clearly good or clearly bad judge is mostly decided within so many pairs.
USUAL_PAIRS = 150

Verdict = Literal["pass", "fail", "people_disagree", "more_labels"]


class LookPlan(StrEnum):
    """When a calibration looks, and so how it spends its risk. It ends under the plan that it began with."""

    EVERY_25 = "every_25"
    # Calibrations and certificates from 0.1.0 have this one.
    DOUBLING = "doubling"

    @property
    def sizes(self) -> tuple[int, ...]:
        return LOOKS if self is LookPlan.EVERY_25 else (100, 200, 400, 800, 1600)


@dataclass(frozen=True)
class Thresholds:
    margin: float = 0.10
    min_people: float = 0.30
    min_judge: float = 0.35

    def __post_init__(self) -> None:
        if not (
            0 <= self.margin <= Thresholds.margin
            and Thresholds.min_people <= self.min_people <= 1
            and Thresholds.min_judge <= self.min_judge <= 1
        ):
            raise ValueError("The gate's thresholds may be made stricter, but never looser.")


@dataclass(frozen=True)
class GradedPair:
    """The people's grades for one pair, by name, and the judge's: None where it gave no answer."""

    people: dict[str, int]
    judge: int | None


@dataclass(frozen=True)
class Decision:
    """`lower` and `upper` bound `kappa_judge − kappa_people`. An undefined figure is None."""

    verdict: Verdict
    n: int
    kappa_people: float | None
    kappa_judge: float | None
    lower: float | None
    upper: float | None
    people_upper: float | None
    sentence: str


class Evidence(TypedDict):
    query: str
    document: str
    people: dict[str, int]
    judge: int | None


def graded_pairs(evidence: Sequence[Evidence]) -> list[GradedPair]:
    return [GradedPair(row["people"], row["judge"]) for row in evidence]
