import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from evaluation.scoring.comparison import tally
from evaluation.scoring.significance import holm, paired_test, queries_needed, sign_test
from tests.support.scoring import report_of, same_grades, same_lists

BEFORE = np.array([0.61, 0.72, 0.40, 0.88, 0.55, 0.69, 0.47, 0.90, 0.33, 0.76, 0.58, 0.64])
AFTER = np.array([0.66, 0.70, 0.52, 0.91, 0.60, 0.69, 0.45, 0.93, 0.41, 0.80, 0.57, 0.71])
DELTAS = AFTER - BEFORE
TESTS = ["randomization", "bootstrap", "t"]


def test_twelve_queries_with_known_results():
    assert tally(DELTAS) == {"delta": approx(0.035), "wins": 8, "losses": 3, "ties": 1}
    assert paired_test(DELTAS[None]).p[0] == approx(0.02, abs=0.005)
    assert sign_test(8, 3) == approx(0.23, abs=0.005)
    assert [queries_needed(DELTAS, gain, 0.05) for gain in (0.02, 0.01)] == [36, 145]


def test_sums_are_compared_with_a_tolerance():
    deltas = np.array([[0, 0.4, 0.9, 0.3, 0.3, 0.9]]) - [0.1, 0.5, 1, 0.2, 0.2, 0.8]
    assert paired_test(deltas).p[0] == 1


def test_p_is_never_zero_and_the_same_on_every_run():
    assert paired_test(np.linspace(0.1, 0.2, 60)[None]).p[0] == 1 / 10_001
    assert paired_test(DELTAS[None]).p[0] == paired_test(np.array([BEFORE, DELTAS])).p[1]


def test_the_t_test_is_scipys():
    ours, theirs = paired_test(DELTAS[None], test="t"), stats.ttest_rel(AFTER, BEFORE)
    assert (ours.p[0], DELTAS.mean() + ours.margin[0]) == approx(
        (theirs.pvalue, theirs.confidence_interval().high)
    )


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_sign_test_is_scipys(wins, losses):
    assert sign_test(wins, losses) == approx(stats.binomtest(wins, wins + losses).pvalue)


@pytest.mark.parametrize("test", TESTS)
def test_chance_is_called_significant_at_the_stated_rate_and_the_interval_agrees(test):
    deltas = np.random.default_rng(1).laplace(size=(1500, 25))
    tested = paired_test(deltas, test=test, resamples=1000)
    assert 0.03 < (tested.p <= 0.05).mean() < 0.07
    assert ((tested.p <= 0.05) == (abs(deltas.mean(axis=1)) > tested.margin)).all()


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("deltas", [[0.0] * 20, [0.5], [0.1, 0.1]])
def test_no_difference_or_too_few_queries_is_never_significant(test, deltas):
    assert paired_test(np.array([deltas]), test=test).p[0] > 0.05


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005])) == approx([0.06, 0.03, 0.06, 0.02])


def test_a_clear_difference_survives_the_correction_over_many_systems():
    runs = {"old": same_lists("b", 30)} | {f"new{n}": same_lists("a", 30) for n in range(12)}
    report = report_of(
        same_grades({"a": 1, "b": 0}, 30), runs, metrics=("P@1",), every_two=True, resamples=1000
    )
    assert len(report["comparisons"]) == 78
    assert [c["a"] for c in report["comparisons"] if c["significant"]] == ["old"] * 12
