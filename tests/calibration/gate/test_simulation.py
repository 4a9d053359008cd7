"""The gate's targets, on fewer samples than `python -m benchmarks.gate` draws."""

import numpy as np
import pytest

from tests.support.gate_simulation import Case, borderline_case, real_cases, simulate
from tests.support.gate_worlds import SIMULATED, simulated

SAMPLES = {"GPT-4o": 800, "The best of ten at 0.10 below": 30}


def test_the_targets_on_real_labels(data):
    random = np.random.default_rng(1)
    for case in real_cases(data, random):
        result = simulate(case, SAMPLES.get(case.name, 150), random)
        assert case.is_met(*result), (case.name, result)


def test_a_good_judge_passes_and_a_poor_one_never_does():
    random = np.random.default_rng(1)
    world = simulated(random, **SIMULATED["0–5"])
    assert simulate(Case("Good", world, [world.good]), 30, random)[0] == 1
    assert simulate(Case("Poor", world, [world.bad]), 30, random)[0] == 0


@pytest.mark.parametrize(
    "name",
    [
        "0–2",
        "0–4",
        "0–5",
        "0–9, close agreement, rare wild answers",
        "Ten annotators, uneven overlap",
        "Nine in ten irrelevant, 0–3, close agreement",
        "Nine in ten irrelevant, binary, people who never differ",
    ],
)
def test_a_borderline_judge_seldom_passes_on_other_kinds_of_pool(name):
    random = np.random.default_rng(1)
    passes, _ = simulate(borderline_case(name, simulated(random, **SIMULATED[name]), random), 120, random)
    assert passes <= 0.05
