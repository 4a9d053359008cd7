"""The gate's statistic: kappa among the people, and between them and the judge.

Each kappa is `1 − Σ observed / Σ chance` disagreement. Distances are quadratic, which on a binary
scale is Cohen's kappa.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.gate.rules import GradedPair
from labelling.agreement.intervals import Floats, Integers, KappaEstimate, Labels, distances, shares
from labelling.agreement.kappa import RaterAgreement, every_two
from labelling.agreement.many_raters import beyond_chance, disagreement_with_others, sum_rows

NO_ANSWER = -1


@dataclass(frozen=True)
class Kappas:
    """An undefined kappa is None, and then so is the difference.

    A pair is disputed if the judge differs there from any of its people.
    """

    n: int
    unanswered: int
    disputed: int
    people: KappaEstimate | None
    judge: KappaEstimate | None
    # The least by which the judge differs from someone, as a share of the worst disagreement on the scale.
    least_miss: float = 0

    @property
    def difference(self) -> KappaEstimate | None:
        people, judge = self.people, self.judge
        if people is None or judge is None:
            return None
        unanimous = np.diag(people.possible)[:, None]
        return KappaEstimate(
            judge.value - people.value, judge.influence - people.influence, judge.possible - unanimous
        )


def measure_pairs(pairs: Sequence[GradedPair], grades: int) -> Kappas:
    return measure(*_columns(pairs, grades))


def judge_kappa(pairs: Sequence[GradedPair], grades: int) -> KappaEstimate | None:
    """The judge's kappa for the lab, where one person's label on a pair is enough."""
    labelled = [pair for pair in pairs if pair.people]
    return _against(*_columns(labelled, grades)) if labelled else None


def _columns(pairs: Sequence[GradedPair], grades: int) -> tuple[Labels, Integers]:
    numbers: dict[str, int] = {}
    rows = [
        (index, numbers.setdefault(name, len(numbers)), grade)
        for index, pair in enumerate(pairs)
        for name, grade in pair.people.items()
    ]
    pair_column, rater, grade = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    judge = np.array([NO_ANSWER if pair.judge is None else pair.judge for pair in pairs], dtype=np.int64)
    return Labels(pair_column, rater, grade, grades), judge


def measure(people: Labels, judge: Integers) -> Kappas:
    """`judge` has a grade or NO_ANSWER for each pair. Pairs with fewer than two people are left out."""
    judge = judge[np.bincount(people.pair, minlength=judge.size) > 1]
    if not judge.size:
        return Kappas(0, 0, 0, None, None)
    people = people.shared()
    unanswered = int((judge == NO_ANSWER).sum())
    disputed = int(np.count_nonzero(np.bincount(people.pair, people.grade != judge[people.pair])))
    misses = np.abs(people.grade - judge[people.pair])[judge[people.pair] != NO_ANSWER]
    least_miss = float(misses[misses > 0].min() / (people.grades - 1)) ** 2 if misses.any() else 0
    return Kappas(judge.size, unanswered, disputed, _among(people), _against(people, judge), least_miss)


def _among(people: Labels) -> KappaEstimate | None:
    observed, by_grade = disagreement_with_others(people)
    counts = people.tally(people.rater)
    own = shares(counts)[people.rater]
    # A label adds its own chance disagreement, and also shifts its rater's shares on every other pair.
    typical = (sum_rows(by_grade, by=people.rater) / np.maximum(counts.sum(axis=1), 1)[:, None])[people.rater]
    shift = typical[np.arange(people.grade.size), people.grade] - (typical * own).sum(axis=1)
    chance = (by_grade * own).sum(axis=1) + 2 * shift
    overlap = np.bincount(people.pair)
    overall = shares(counts.sum(axis=0))
    return _kappa(people, observed, chance, (overall, overall), (overlap * (overlap - 1)).mean())


def _against(people: Labels, judge: Integers) -> KappaEstimate | None:
    distance, rater, grade = distances(people.grades), people.rater, people.grade
    counts = people.tally(rater)
    from_person = shares(counts) @ distance
    # No answer adds the most to observed disagreement and the least to chance, so no grade does worse.
    answered = judge[people.pair] != NO_ANSWER
    given = np.where(answered, judge[people.pair], from_person.argmin(axis=1)[rater])
    observed = np.where(answered, distance[grade, given], distance.max(axis=1)[grade])
    judge_counts = people.tally(rater, given)
    from_judge = shares(judge_counts) @ distance
    typical = (from_judge * shares(counts)).sum(axis=1)
    chance = from_judge[rater, grade] + from_person[rater, given] - typical[rater]
    overall = shares(counts.sum(axis=0)), shares(judge_counts.sum(axis=0))
    return _kappa(people, observed, chance, overall, grade.size / judge.size)


def _kappa(
    people: Labels, observed: Floats, chance: Floats, overall: tuple[Floats, Floats], comparisons: float
) -> KappaEstimate | None:
    """`observed` and `chance` are what each label adds to the sums. A typical pair makes `comparisons`."""
    kappa = beyond_chance(observed.sum(), chance.sum())
    if kappa is None:
        return None
    influence = np.bincount(people.pair, (1 - kappa) * chance - observed) / chance.sum()
    distance, (rows, columns) = distances(people.grades), overall
    added_chance = np.add.outer(distance @ columns, distance @ rows) - rows @ distance @ columns
    return KappaEstimate(
        kappa, influence, comparisons * ((1 - kappa) * added_chance - distance) / chance.sum()
    )


def agreements_among(
    pairs: Sequence[GradedPair], *, judge: str | None, grades: int, relevant_from: int
) -> list[RaterAgreement]:
    """Every two raters of a look who have a pair in common: the people by name, then the judge if named."""
    people: dict[str, dict[Hashable, int]] = defaultdict(dict)
    for position, pair in enumerate(pairs):
        for name, grade in pair.people.items():
            people[name][position] = grade
    ratings = dict(sorted(people.items()))
    if judge:
        ratings[f"{judge} (judge)"] = {
            at: pair.judge for at, pair in enumerate(pairs) if pair.judge is not None
        }
    return [two for two in every_two(ratings, grades=grades, relevant_from=relevant_from) if two.n]
