import csv

import numpy as np
import pytest

from labelling.agreement.kappa import every_two
from tests.support.reference import read_grades


def between(a, b, grades=4, relevant_from=2):
    ratings = {"a": dict(enumerate(a)), "b": dict(enumerate(b))}
    return every_two(ratings, grades=grades, relevant_from=relevant_from)[0]


def test_a_grade_that_nobody_used_keeps_its_place_on_the_scale():
    two = between([0, 0, 1, 1, 3, 3], [0, 1, 1, 3, 3, 1])
    assert (round(two.kappa_quadratic, 4), round(two.kappa_linear, 4)) == (0.4706, 0.3478)
    assert two.confusion == [[1, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 0], [0, 1, 0, 1]]


def test_one_grade_for_everything_is_undefined():
    assert between([2] * 9, [2] * 9).figures == [(None, None)] * 4


def test_binary_kappa_alone_is_undefined_when_nothing_is_relevant():
    two = between([0, 1, 1], [0, 1, 0])
    assert two.kappa_binary is None
    assert two.kappa == pytest.approx(0.4)


def test_raters_with_no_pair_in_common_have_no_kappa():
    found = every_two({"a": {"x": 1}, "b": {"y": 2}, "c": {}}, grades=4, relevant_from=2)
    assert [(two.a + two.b, two.n, two.kappa) for two in found] == [
        ("ab", 0, None),
        ("ac", 0, None),
        ("bc", 0, None),
    ]


@pytest.mark.parametrize("grade", [-1, 4])
def test_a_grade_off_the_scale_is_never_dropped(grade):
    with pytest.raises(ValueError, match="off the scale"):
        between([0, grade], [0, 1])


def test_the_reference_kappas(data):
    folder = data / "dl19"
    paths = [*folder.glob("people/*"), *folder.glob("llm/*"), folder / "nist.qrels"]
    relabelled = {pair for path in folder.glob("people/*") for pair in read_grades(path)}
    ratings = {path.stem: {p: g for p, g in read_grades(path).items() if p in relabelled} for path in paths}
    found = every_two(ratings, grades=4, relevant_from=2)
    by_raters = {frozenset([two.a, two.b]): two for two in found}
    rows = list(csv.reader((folder / "kappa-sklearn.csv").read_text().splitlines()))[1:]
    assert len(rows) == 44
    for a, b, *expected in rows:
        two = by_raters[frozenset([a, b])]
        figures = [two.n, *(kappa for kappa, _ in two.figures)]
        assert figures == pytest.approx([None if x == "nan" else float(x) for x in expected], abs=1e-9)


def test_perfect_agreement_on_a_few_pairs_is_not_certainty():
    few, many = (between([0, 1, 2, 3] * k, [0, 1, 2, 3] * k).intervals["kappa"] for k in (3, 300))
    assert few[0] < 0.85 < 0.99 < many[0]
    assert few[1] == pytest.approx(1)


def test_intervals_cover_the_true_kappa_95_times_in_100():
    random = np.random.default_rng(0)
    a = random.choice(4, p=[0.6, 0.2, 0.1, 0.1], size=20_000)
    b = np.where(random.random(a.size) < 0.6, a, random.permutation(a))
    truth = [kappa for kappa, _ in between(a, b).figures]
    covered = [
        [
            low <= true <= high
            for true, (_, (low, high)) in zip(truth, between(a[r], b[r]).figures, strict=True)
        ]
        for r in random.integers(a.size, size=(150, 100))
    ]
    assert 0.92 < np.mean(covered) < 0.98
