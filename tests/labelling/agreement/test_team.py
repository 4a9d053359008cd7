from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelling.agreement.intervals import Labels
from labelling.agreement.kappa import every_two
from labelling.agreement.many_raters import against_others, fleiss_kappa, ordinal_alpha

one_rater = st.dictionaries(st.integers(0, 12), st.integers(0, 3), min_size=4)
teams = st.dictionaries(st.sampled_from("abcde"), one_rater, min_size=2)


def labels_of(ratings):
    return Labels.from_ratings(ratings, grades=4)


def alpha_by_definition(ratings):
    units = [[rater[pair] for rater in ratings.values() if pair in rater] for pair in range(13)]
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    counts = Counter(values)

    def spread(some):
        def distance(c, k):
            return (
                sum(counts[g] for g in range(min(c, k), max(c, k) + 1)) - (counts[c] + counts[k]) / 2
            ) ** 2

        return sum(distance(c, k) for c, k in permutations(some, 2)) / (len(some) - 1)

    return 1 - sum(map(spread, units)) / spread(values) if len(counts) > 1 else None


@given(teams)
def test_alpha_follows_its_definition_with_uneven_overlap(ratings):
    assert ordinal_alpha(labels_of(ratings)) == pytest.approx(alpha_by_definition(ratings))


def test_fleiss_kappa_worked_by_hand():
    # Agreement is (1 + 1/3 + 1 + 0) / 4, and the grades' shares are 13/24 and 11/24.
    ratings = {"a": {1: 0, 2: 0, 3: 1, 4: 0, 5: 3}, "b": {1: 0, 2: 0, 3: 1, 4: 1}, "c": {1: 0, 2: 1}}
    chance = (13**2 + 11**2) / 24**2
    assert fleiss_kappa(labels_of(ratings)) == pytest.approx((7 / 12 - chance) / (1 - chance))


@given(one_rater, one_rater)
def test_against_one_other_is_the_usual_kappa(a, b):
    two = every_two({"a": a, "b": b}, grades=4, relevant_from=2)[0]
    found = against_others(labels_of({"a": a, "b": b}))
    expected = [(two.n, pytest.approx(two.kappa_quadratic))] * 2 if two.n else []
    assert [(rater.n, rater.kappa) for rater in found.values()] == expected


def test_a_careless_rater_stands_out_under_their_own_number():
    careful, careless = [0, 1, 2, 3] * 5, [3, 0] * 10
    labels = Labels.from_columns(
        pair=list(range(1000, 1020)) * 3,
        rater=[7] * 20 + [9] * 20 + [40] * 20,
        grade=careful * 2 + careless,
        grades=4,
    )
    found = against_others(labels)
    assert list(found) == [7, 9, 40]
    assert found[40].kappa < 0 < found[7].kappa


@pytest.mark.parametrize("ratings", [{}, {"a": {1: 2}, "b": {2: 0}}, {"a": {1: 2}, "b": {1: 2}}])
def test_nothing_to_compare_is_undefined(ratings):
    labels = labels_of(ratings)
    assert (fleiss_kappa(labels), ordinal_alpha(labels)) == (None, None)
    assert all(rater.kappa is None for rater in against_others(labels).values())
