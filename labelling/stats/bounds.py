"""Confidence bounds by empirical likelihood (Owen, 1988), on a statistic's influence values.

An estimate ± z standard errors is too bold where disagreements are rare: a sample that happens to
hold none has no variance. These bounds ask instead how far the statistic moves when the sample is
reweighted as much as chance allows, and the weight may go to a kind of pair that wasn't seen.
With plenty of data the two agree.
"""

import math
from dataclasses import dataclass

import numpy as np

from labelling.stats.labels import Floats

HALVINGS = 22
Z_95 = 1.959964

Interval = tuple[float, float]


@dataclass(frozen=True)
class KappaEstimate:
    """A kappa or a difference of kappas, with what its confidence bounds need.

    `influence` is how far each sampled pair moves the value, and `possible` is how far any pair that could be
    drawn would.
    """

    value: float
    influence: Floats
    possible: Floats
    counts: Floats | None = None

    def lower(self, z: float, *, unseen: float = 0) -> float:
        """Returns the lower bound, as if `unseen` more pairs of the worst possible kind had been drawn."""
        return self.value + self._fall(self.influence, self.possible, z, unseen)

    def upper(self, z: float) -> float:
        return self.value - self._fall(-self.influence, -self.possible, z, 0)

    def kappa_interval(self) -> Interval:
        """Returns the two-sided 95% interval, kept within what a kappa can be."""
        return max(self.lower(Z_95), min(self.value, -1.0)), min(self.upper(Z_95), 1.0)

    def _fall(self, influence: Floats, possible: Floats, z: float, unseen: float) -> float:
        worst = min(influence.min(), possible.min())
        counts = np.append(np.ones(influence.size) if self.counts is None else self.counts, unseen)
        n = counts.sum()
        weights, above_worst = counts / n, np.append(influence - worst, 0) * n
        allowance = z * z / (2 * n)
        # The dual problem is concave in one variable, the gap below the worst value: bisect its slope.
        low, high = math.log(1e-9), math.log(1e9)
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            gap = math.exp(middle)
            spread = above_worst + gap
            level = math.exp(weights @ np.log(spread) - allowance)
            low, high = (middle, high) if level * (weights @ (1 / spread)) > 1 else (low, middle)
        return float(worst * n - gap + level)
