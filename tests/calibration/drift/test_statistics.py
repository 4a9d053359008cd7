from functools import cache

import numpy as np
import pytest

from calibration.drift.statistics import (
    BASELINE_REPEATS,
    CANARIES,
    MAX_ROUNDS,
    Tally,
    check_calls_for,
    read_check,
)
from tests.support.drift_simulation import simulate_job
from tests.support.reference import read_grades

remembered = cache(read_check)


class Job:
    """Canaries on a judge that gives another grade `noise` of the time."""

    def __init__(self, grades, noise, random):
        self.noise, self.random = noise, random
        self.first = self.answers(grades)
        changed = sum(self.round(grades).changed for _ in range(BASELINE_REPEATS))
        self.baseline = Tally(changed, CANARIES * BASELINE_REPEATS)

    def answers(self, grades):
        slips = self.random.random(CANARIES) < self.noise
        return (grades + slips * self.random.integers(1, 4, CANARIES)) % 4

    def round(self, grades):
        return Tally(int((self.answers(grades) != self.first).sum()), CANARIES)

    def drifted(self, grades, number):
        rounds, reading = (), "ask_again"
        while reading == "ask_again":
            rounds += (self.round(grades),)
            reading = remembered(baseline=self.baseline, rounds=rounds, number=number)
        assert len(rounds) <= MAX_ROUNDS
        return reading == "drifted"


def test_an_unchanged_judge_that_wavers_is_suspended_in_under_one_job_in_100():
    random, grades = np.random.default_rng(0), np.zeros(CANARIES, int)
    jobs = (Job(grades, 0.05, random) for _ in range(1000))
    assert np.mean([any(job.drifted(grades, number) for number in range(1, 21)) for job in jobs]) <= 0.01


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_swap_that_changes_a_third_of_the_grades_is_caught_by_one_late_check(noise):
    random, frozen = np.random.default_rng(0), np.zeros(CANARIES, int)
    swapped = (np.arange(CANARIES) % 3 == 0).astype(int)
    assert all(Job(frozen, noise, random).drifted(swapped, 20) for _ in range(200))


@pytest.mark.parametrize("other", ["gpt-4", "llama3.2"])
@pytest.mark.parametrize(("noise", "most_missed"), [(0, 0), (0.05, 2)])
def test_a_swap_of_real_models_is_caught_by_one_late_check(data, other, noise, most_missed):
    random, pairs = np.random.default_rng(0), read_grades(data / "dl19/twice/first.qrels")
    models = (read_grades(data / f"dl19/llm/{name}.qrels") for name in ("gpt-4o", other))
    frozen, swapped = (np.array([model[pair] for pair in pairs]) for model in models)
    drawn = random.integers(len(pairs), size=(1000, CANARIES))
    missed = sum(not Job(frozen[rows], noise, random).drifted(swapped[rows], 20) for rows in drawn)
    assert missed <= most_missed


def test_one_odd_answer_from_a_steady_judge_is_not_drift():
    assert read_check(baseline=Tally(0, 300), rounds=[Tally(1, 100)], number=1) == "steady"
    assert read_check(baseline=Tally(0, 300), rounds=[Tally(3, 100)], number=1) == "ask_again"
    assert read_check(baseline=Tally(0, 300), rounds=[Tally(9, 100)], number=1) == "drifted"


# The other model gives another grade to two pairs in three.
GRADES = [(n % 4, (n + bool(n % 3)) % 4) for n in range(600)]


@pytest.mark.parametrize("workers", [1, 4])
def test_a_short_swap_anywhere_is_caught_before_its_labels_are_released(workers):
    setting = {"grades": GRADES, "pairs": 3000, "workers": workers, "noise": 0.05, "swap_calls": 500}
    jobs = [simulate_job(seed=seed, **setting) for seed in range(20)]
    assert sum(job.suspended and not job.swapped_released for job in jobs) >= 19


def test_a_wavering_judge_is_left_alone_for_about_the_calls_that_the_estimate_counts():
    job = simulate_job(grades=GRADES, pairs=100_000, workers=4, noise=0.05, seed=0)
    expected = check_calls_for(labels=100_000, pieces=4, canaries=CANARIES, baseline=Tally(29, 300))
    assert not job.suspended and job.calls <= 106_000
    assert job.calls - 100_000 == pytest.approx(expected, rel=0.25)
