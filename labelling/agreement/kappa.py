"""Kappas between two raters, with 95% intervals, always over the whole scale."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labelling.agreement.intervals import Integers, Interval, KappaEstimate, Labels, distances

KAPPAS = ("kappa", "kappa_binary", "kappa_linear", "kappa_quadratic")
WEIGHTS = (None, "linear", "quadratic")

Table = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class RaterAgreement:
    """The agreement between two raters.

    An undefined kappa is None. `confusion[i][j]` counts the pairs that a graded i and b graded j.
    """

    a: str
    b: str
    n: int
    kappa: float | None
    kappa_binary: float | None
    kappa_linear: float | None
    kappa_quadratic: float | None
    intervals: dict[str, Interval | None]
    confusion: list[list[int]]

    @property
    def figures(self) -> list[tuple[float | None, Interval | None]]:
        """Returns Cohen's, binary, linear and quadratic kappa, each with its interval."""
        return [(getattr(self, name), self.intervals[name]) for name in KAPPAS]

    @property
    def fullest_cell(self) -> int:
        return max(map(max, self.confusion))


def every_two(
    ratings: Mapping[str, Mapping[Hashable, int]], *, grades: int, relevant_from: int
) -> list[RaterAgreement]:
    """Returns the agreement of every two raters, in the order given.

    Two raters with no pair in common have n = 0 and no kappa.
    """
    return every_two_of(Labels.from_ratings(ratings, grades=grades), list(ratings), relevant_from)


def every_two_of(labels: Labels, names: Sequence[str], relevant_from: int) -> list[RaterAgreement]:
    grades, found = labels.grades, []

    is_relevant = np.arange(grades) >= relevant_from
    to_binary = np.array([~is_relevant, is_relevant], dtype=np.int64)
    for a, b, table in _confusions(labels, len(names)):
        cells, binary = _frozen(table), _frozen(to_binary @ table @ to_binary.T)
        kappas = {
            "kappa": _kappa(cells, 0),
            "kappa_binary": _kappa(binary, 0),
            "kappa_linear": _kappa(cells, 1),
            "kappa_quadratic": _kappa(cells, 2),
        }
        found.append(
            RaterAgreement(
                a=names[a],
                b=names[b],
                n=int(table.sum()),
                intervals={name: interval for name, (_, interval) in kappas.items()},
                confusion=table.tolist(),
                **{name: value for name, (value, _) in kappas.items()},
            )
        )
    return found


def _confusions(labels: Labels, raters: int) -> Iterator[tuple[int, int, Integers]]:
    """Builds every two raters' confusion matrix, with one pass over the labels for each rater."""
    shape = (raters, labels.grades, labels.grades)
    for a in range(raters - 1):
        own = np.flatnonzero(labels.rater == a)
        given = np.full(labels.pair.max(initial=-1) + 1, -1, dtype=np.int8)
        given[labels.pair[own]] = labels.grade[own]
        beside = given[labels.pair]
        both = np.flatnonzero(beside >= 0)
        cells = np.ravel_multi_index((labels.rater[both], beside[both], labels.grade[both]), shape)
        tables = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        yield from ((a, b, tables[b]) for b in range(a + 1, raters))


def _frozen(table: Integers) -> Table:
    return tuple(map(tuple, table.tolist()))


@lru_cache(maxsize=20_000)
def _kappa(table: Table, power: int) -> tuple[float | None, Interval | None]:
    counts, distance = np.array(table, dtype=np.float64), distances(len(table), power=power)
    n, by_a, by_b = counts.sum(), counts.sum(axis=1), counts.sum(axis=0)
    if not by_a @ distance @ by_b:
        return None, None
    # Importing scikit-learn takes a second, which those who only read a RaterAgreement needn't wait.
    from sklearn.metrics import cohen_kappa_score

    seen = np.nonzero(counts)
    scale = np.arange(len(table))
    kappa = cohen_kappa_score(*seen, labels=scale, weights=WEIGHTS[power], sample_weight=counts[seen])
    chance = by_a @ distance @ by_b / n
    added_chance = (np.add.outer(distance @ by_b, distance @ by_a) - chance) / n
    influence = ((1 - kappa) * added_chance - distance) / chance
    estimate = KappaEstimate(float(kappa), influence[seen], influence, counts[seen])
    return estimate.value, estimate.kappa_interval()
