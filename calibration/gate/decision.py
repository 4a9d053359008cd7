"""Decides whether a judge may stand in for these people, and says why in words for a lead."""

from collections.abc import Sequence
from enum import Enum
from statistics import NormalDist

import numpy as np

from calibration.gate.kappas import Kappas, measure_pairs
from calibration.gate.rules import LOOKS, Decision, GradedPair, Thresholds, Verdict
from labelling.agreement.intervals import KappaEstimate

FIGURES = (
    "on {n:,} pairs its kappa with the people is {judge:.2f}, and theirs with each other is {people:.2f}"
)
ONE_GRADE = "Kappa is undefined, because the people gave all {n:,} pairs the same grade"
MISSING = "Two people must label {missing:,} more pairs for the look at {next_look:,}."

__all__ = [
    "LOOKS",
    "Decision",
    "GradedPair",
    "Thresholds",
    "decide",
    "decide_on",
    "fails_on_new_pairs",
    "significantly_worse",
]

DEFAULTS = Thresholds()
# The chance of a wrong pass that each look may take. The early looks get most, since they save the most
# labels, and the sum leaves room under 5% because the bound is not exact.
RISK_OF_A_LOOK = (0.018, 0.010, 0.005, 0.003, 0.002)
RISK_OF_AN_ONLY_LOOK = 0.05
Z_TO_FAIL = 2.0


class Finding(Enum):
    value: tuple[Verdict, str]

    AS_GOOD = "pass", f"The judge agrees with the people about as well as they do, or better: {FIGURES}."
    WORSE = "fail", f"The judge is clearly more than {{margin:.2f}} below the people: {FIGURES}."
    UNDER_THE_FLOOR = "fail", f"The judge is under the kappa of {{min_judge:.2f}} that it needs: {FIGURES}."
    TOO_CLOSE = (
        "fail",
        f"It was too close to call, so the judge doesn't pass: {FIGURES}. "
        "It could still be more than {margin:.2f} below them.",
    )
    UNDEFINED = "fail", f"{ONE_GRADE}. No judge can pass on these pairs."
    PEOPLE_DISAGREE = (
        "people_disagree",
        "The people disagree too much to try a judge against: on {n:,} pairs their kappa is {people:.3f}, "
        "under the {min_people:.2f} needed. Mend the rubric first. This says nothing of the judge.",
    )
    NO_SECOND_PERSON = "more_labels", "No pair has labels from two people. A second person must label them."
    TOO_FEW = "more_labels", MISSING
    UNDEFINED_SO_FAR = "more_labels", f"{ONE_GRADE}. {MISSING}"
    UNDECIDED = "more_labels", f"It is too early to say whether the judge passes: {FIGURES}. {MISSING}"


def explain(finding: Finding, kappas: Kappas, thresholds: Thresholds) -> tuple[Verdict, str]:
    verdict, template = finding.value
    next_look = next((size for size in LOOKS if size > kappas.n), kappas.n)
    sentence = template.format(
        n=kappas.n,
        people=kappas.people and kappas.people.value,
        judge=kappas.judge and kappas.judge.value,
        next_look=next_look,
        missing=next_look - kappas.n,
        **vars(thresholds),
    )
    if kappas.unanswered and FIGURES in template:
        sentence += f" The judge gave no answer on {kappas.unanswered:,}, which count as wrong answers."
    return verdict, sentence


def decide(
    pairs: Sequence[GradedPair],
    *,
    grades: int,
    look: int | None,
    attempt: int = 1,
    thresholds: Thresholds = DEFAULTS,
) -> Decision:
    """The verdict at `LOOKS[look]` pairs, or at a last and only look if `look` is None."""
    return decide_on(measure_pairs(pairs, grades), look=look, attempt=attempt, thresholds=thresholds)


def decide_on(
    kappas: Kappas, *, look: int | None, attempt: int = 1, thresholds: Thresholds = DEFAULTS
) -> Decision:
    people, judge, difference = kappas.people, kappas.judge, kappas.difference
    risk = RISK_OF_AN_ONLY_LOOK if look is None else RISK_OF_A_LOOK[look]
    z_to_fail = _z(risk) if look is None else Z_TO_FAIL
    lower = difference.lower(_z(risk / attempt**2), unseen=_unseen(kappas, look)) if difference else None
    upper = difference.upper(z_to_fail) if difference else None
    people_upper = min(people.upper(z_to_fail), 1.0) if people else None
    last = look in (None, len(LOOKS) - 1)

    if not kappas.n:
        finding = Finding.NO_SECOND_PERSON
    elif look is not None and kappas.n < LOOKS[look]:
        finding = Finding.TOO_FEW
    elif people is None or judge is None or lower is None or upper is None or people_upper is None:
        finding = Finding.UNDEFINED if last else Finding.UNDEFINED_SO_FAR
    elif (people.value if last else people_upper) < thresholds.min_people:
        finding = Finding.PEOPLE_DISAGREE
    elif upper < -thresholds.margin:
        finding = Finding.WORSE
    elif people.value < thresholds.min_people:
        finding = Finding.UNDECIDED
    elif judge.value < thresholds.min_judge:
        hopeless = last or judge.upper(z_to_fail) < thresholds.min_judge
        finding = Finding.UNDER_THE_FLOOR if hopeless else Finding.UNDECIDED
    elif lower > -thresholds.margin:
        finding = Finding.AS_GOOD
    else:
        finding = Finding.TOO_CLOSE if last else Finding.UNDECIDED

    verdict, sentence = explain(finding, kappas, thresholds)
    values = people.value if people else None, judge.value if judge else None
    return Decision(verdict, kappas.n, *values, lower, upper, people_upper, sentence)


def fails_on_new_pairs(
    pairs: Sequence[GradedPair], *, grades: int, attempt: int, thresholds: Thresholds = DEFAULTS
) -> bool:
    """Only a first attempt has the benefit of the doubt, or a judge could try until it was lucky."""
    if attempt == 1:
        return significantly_worse(pairs, grades=grades, thresholds=thresholds)
    return decide(pairs, grades=grades, look=None, attempt=attempt, thresholds=thresholds).verdict != "pass"


def significantly_worse(
    pairs: Sequence[GradedPair], *, grades: int, thresholds: Thresholds = DEFAULTS
) -> bool:
    """Whether a frozen judge is more than the margin below the people on new pairs, at 95%, one-sided."""
    kappas = measure_pairs(pairs, grades)
    if not kappas.n:
        return False
    difference = kappas.difference
    if difference is None:
        # The people gave every pair one grade, so there is no kappa: the judge's share of misses stands in.
        missed = kappas.disputed / kappas.n
        influence = (missed - np.array([0.0, 1.0])) / kappas.n
        counts = np.array([kappas.n - kappas.disputed, kappas.disputed], dtype=np.float64)
        difference = KappaEstimate(-missed, influence, influence, counts)
    return difference.upper(_z(RISK_OF_AN_ONLY_LOOK)) < -thresholds.margin


def _unseen(kappas: Kappas, look: int | None) -> float:
    """A continuity correction: a part of one worst pair is added, more where the judge seldom differs.

    An only look spends the whole 5% at once, so it always adds some.
    """
    return max(0.5 / (1 + kappas.disputed), 0.25 if look is None else 0)


def _z(risk: float) -> float:
    return -NormalDist().inv_cdf(risk)
