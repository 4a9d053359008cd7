"""Builds the candidates for a judge's next version from answers that are in, and picks one."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from calibration.improving.answers import Answers
from calibration.improving.fitting import (
    LEAST_GAIN,
    Fit,
    clearly_helps,
    fit_grades,
    held_out_grades,
    kappa_of,
)
from core.wording import listed
from labelling.agreement.intervals import Floats

# A fit needs this many pairs that all its judges answered.
LEAST_PAIRS = 30


@dataclass(frozen=True)
class Candidate:
    name: str
    # The judge or a draft of it, and then the rest of its panel.
    members: Sequence[Answers]
    fit: Fit | None
    # For the pairs that all candidates are measured on.
    grades: Floats
    kappa: float

    @property
    def cost_per_1000(self) -> float | None:
        weights = self.fit.weights if self.fit else [1]
        costs = [member.cost_a_pair for member, weight in zip(self.members, weights, strict=True) if weight]
        return None if None in costs else 1000 * sum(filter(None, costs))


def scores_of(members: Sequence[Answers]) -> Floats:
    return np.column_stack([member.scores for member in members])


def answered_by_all(members: Sequence[Answers]) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(scores_of(members)).all(axis=1))


@dataclass(frozen=True)
class Comparison:
    """People's grades for the labelled pairs, and which of those pairs the candidates are measured on."""

    people: Floats
    tested: NDArray[np.bool_]

    def _candidate(self, name: str, members: Sequence[Answers], fit: Fit | None, grades: Floats) -> Candidate:
        grades = grades[..., self.tested]
        return Candidate(name, members, fit, grades, kappa_of(grades, self.people[self.tested]))

    def plain(self, name: str, answers: Answers) -> Candidate:
        return self._candidate(name, [answers], None, answers.grades)

    def fitted(self, name: str, members: Sequence[Answers]) -> Candidate | None:
        if answered_by_all(members).sum() < LEAST_PAIRS:
            return None
        scores = scores_of(members)
        grades = held_out_grades(scores, self.people)
        return self._candidate(name, members, fit_grades(scores, self.people), grades)

    def already_fitted(
        self, name: str, members: Sequence[Answers], fit: Fit, seen: Sequence[bool]
    ) -> Candidate:
        """On the pairs that the stored fit has `seen`, a fit on the other folds stands in for it."""
        scores = scores_of(members)
        grades = fit.grades(scores)
        if any(seen) and answered_by_all(members).sum() >= LEAST_PAIRS:
            grades = np.where(seen, held_out_grades(scores, self.people), grades)
        return self._candidate(name, members, fit, grades)

    def variants(self, name: str, own: Answers, others: Sequence[Answers]) -> list[Candidate]:
        """The judge alone, with cut points, and on each panel met while dropping the least useful member."""
        found = [self.plain(name, own), self.fitted(f"{name} and cut points", [own])]
        panel = self._panel(name, own, [o for o in others if answered_by_all([own, o]).sum() >= LEAST_PAIRS])
        while panel:
            found.append(panel)
            rest = panel.members[1:]
            smaller = (self._panel(name, own, [kept for kept in rest if kept is not out]) for out in rest)
            panel = max(filter(None, smaller), key=lambda candidate: candidate.kappa, default=None)
        return [candidate for candidate in found if candidate]

    def _panel(self, name: str, own: Answers, others: Sequence[Answers]) -> Candidate | None:
        if not others:
            return None
        names = listed([other.judge.name for other in others])
        return self.fitted(f"{name}, on a panel with {names}", [own, *others])

    def best(self, today: Candidate, candidates: Sequence[Candidate]) -> Candidate:
        """Of those that clearly help, the cheapest and smallest whose kappa is close to the highest."""
        people = self.people[self.tested]
        helpful = [found for found in candidates if clearly_helps(found.grades, today.grades, people)]
        if not helpful:
            return today
        highest = max(found.kappa for found in helpful)

        def expense(found: Candidate) -> tuple[float, int, float]:
            cost = found.cost_per_1000
            return inf if cost is None else cost, len(found.members), -found.kappa

        return min((found for found in helpful if found.kappa > highest - LEAST_GAIN), key=expense)
