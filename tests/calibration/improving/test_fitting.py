import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from calibration.improving.fitting import clearly_helps, fit_grades, held_out_grades, kappa_of


def one_label_each(grades, scale=4):
    return np.eye(scale)[grades]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), scale=st.integers(2, 7))
def test_cut_points_give_the_peoples_share_of_each_grade_and_kappa_is_scikit_learns(seed, scale):
    chance = np.random.default_rng(seed)
    people = chance.integers(scale, size=80)
    scores = (people + chance.normal(size=80))[:, None]
    grades = fit_grades(scores, one_label_each(people, scale)).grades(scores)
    assert sorted(grades) == sorted(people)
    expected = cohen_kappa_score(people, grades.astype(int), weights="quadratic", labels=range(scale))
    assert kappa_of(grades, one_label_each(people, scale)) == pytest.approx(expected)


def test_no_answer_is_the_worst_grade():
    people = one_label_each([0, 1, 2, 3])
    assert kappa_of(np.array([np.nan, 1, 2, np.nan]), people) == kappa_of(np.array([3.0, 1, 2, 0]), people)


def test_a_judge_that_runs_against_the_people_gets_no_weight():
    chance = np.random.default_rng(0)
    people = chance.integers(4, size=100)
    scores = np.column_stack([people, -people]) + chance.normal(size=(100, 2))
    good, contrary = fit_grades(scores, one_label_each(people)).weights
    assert good > 0 == contrary


def test_a_pairs_held_out_grade_does_not_depend_on_its_own_label():
    chance = np.random.default_rng(1)
    people, scores = chance.integers(4, size=40), chance.normal(size=(40, 2))
    before = held_out_grades(scores, one_label_each(people))
    people[7] = 3 - people[7]
    after = held_out_grades(scores, one_label_each(people))
    assert (before[:, 7] == after[:, 7]).all() and (before != after).any()


def test_fitting_seldom_seems_to_help_a_judge_that_is_already_on_the_peoples_scale():
    chance, helped = np.random.default_rng(2), 0
    for _ in range(30):
        truth = chance.integers(4, size=200)
        person, judge = (np.clip(truth + chance.integers(-1, 2, size=200), 0, 3) for _ in range(2))
        people, grades = one_label_each(person), judge.astype(float)
        helped += clearly_helps(held_out_grades(grades[:, None], people), grades, people)
    assert helped <= 1
