"""The gate's fixed numbers. Nothing heavy is imported here, so models and forms may use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

LOOKS = (100, 200, 400, 800, 1600)

Verdict = Literal["pass", "fail", "people_disagree", "more_labels"]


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
