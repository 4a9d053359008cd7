"""Agreement within a whole team, however unevenly its raters overlap. Undefined figures are None."""

from dataclasses import dataclass

import numpy as np

from labelling.agreement.intervals import Floats, Integers, Labels, distances, shares


@dataclass(frozen=True)
class AgainstOthers:
    n: int
    kappa: float | None


def beyond_chance(observed: float, chance: float) -> float | None:
    return float(1 - observed / chance) if chance > 1e-9 else None


def fleiss_kappa(labels: Labels) -> float | None:
    """Returns Fleiss' kappa (1971). Every pair counts once, whatever its number of raters."""
    labels = labels.shared()
    if not labels.pair.size:
        return None
    counts = labels.tally(labels.pair)
    raters = counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
    overall = shares(counts).mean(axis=0)
    return beyond_chance(1 - agreeing.mean(), 1 - overall @ overall)


def ordinal_alpha(labels: Labels) -> float | None:
    """Returns Krippendorff's alpha, in which two grades are as far apart as their mid-ranks."""
    labels = labels.shared()
    counts = labels.tally(labels.pair)
    coincidences = counts.T @ (counts / (counts.sum(axis=1, keepdims=True) - 1))
    totals = counts.sum(axis=0)
    ranks = np.cumsum(totals) - totals / 2
    distance = np.subtract.outer(ranks, ranks) ** 2
    return beyond_chance((coincidences * distance).sum(), totals @ distance @ totals / (totals.sum() - 1))


def against_others(labels: Labels) -> dict[int, AgainstOthers]:
    """Returns each rater's quadratic kappa with all who labelled the same pairs, by the rater's number."""
    labels = labels.shared()
    observed, by_grade = disagreement_with_others(labels)
    counts = labels.tally(labels.rater)
    chance = (by_grade * shares(counts)[labels.rater]).sum(axis=1)
    sums = zip(np.bincount(labels.rater, observed), np.bincount(labels.rater, chance), counts, strict=True)
    return {
        rater: AgainstOthers(int(given.sum()), beyond_chance(seen, expected))
        for rater, (seen, expected, given) in enumerate(sums)
        if given.any()
    }


def disagreement_with_others(labels: Labels) -> tuple[Floats, Floats]:
    """For each label, its quadratic disagreement with the pair's other labels, and what each grade
    would disagree by if those raters drew at random from their own grades."""
    distance = distances(labels.grades)
    observed = (labels.tally(labels.pair) @ distance)[labels.pair, labels.grade]
    own = (shares(labels.tally(labels.rater)) @ distance)[labels.rater]
    return observed, sum_rows(own, by=labels.pair)[labels.pair] - own


def sum_rows(rows: Floats, *, by: Integers) -> Floats:
    return np.stack([np.bincount(by, column) for column in rows.T], axis=1)
