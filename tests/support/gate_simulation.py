"""Calibrations on many random samples of a pool, and the targets that their verdicts must meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.gate.decision import decide_on
from calibration.gate.rules import LOOKS, Decision
from labelling.agreement.intervals import Integers
from tests.support.gate_worlds import World, as_binary, dl19, two_people, with_team_at


@dataclass(frozen=True)
class Case:
    """Its judges are tried in turn on one sample, until one passes."""

    name: str
    world: World
    judges: Sequence[Integers]
    least_passes: float = 0
    most_passes: float = 1
    most_pairs: float = LOOKS[-1]

    @property
    def target(self) -> str:
        passes = f"≥ {self.least_passes:.0%}" if self.least_passes else f"≤ {self.most_passes:.0%}"
        return passes + (f", ≤ {self.most_pairs} pairs" if self.most_pairs < LOOKS[-1] else "")

    def is_met(self, passes: float, pairs: float) -> bool:
        return self.least_passes <= passes <= self.most_passes and pairs <= self.most_pairs


def calibrate(world: World, judge: Integers, sample: Integers, attempt: int) -> Decision:
    for look, size in enumerate(size for size in LOOKS if size <= len(sample)):
        decision = decide_on(world.kappas(judge, sample[:size]), look=look, attempt=attempt)
        if decision.verdict != "more_labels":
            break
    return decision


def simulate(
    case: Case, samples: int, random: np.random.Generator, pairs_drawn: int = LOOKS[-1]
) -> tuple[float, float]:
    """The share of samples on which a judge passed, and the mean number of pairs that people labelled."""
    passes = pairs = 0
    for _ in range(samples):
        sample, labelled = random.integers(len(case.world.people), size=pairs_drawn), 0
        for attempt, judge in enumerate(case.judges, start=1):
            decision = calibrate(case.world, judge, sample, attempt)
            labelled = max(labelled, decision.n)
            if decision.verdict == "pass":
                passes += 1
                break
        pairs += labelled
    return passes / samples, pairs / samples


def real_cases(data: Path, random: np.random.Generator) -> Iterator[Case]:
    world = dl19(data / "dl19")
    borderline = [world.judge_below(0.10, random) for _ in range(10)]
    twice = two_people(data / "dl19", "twice/first", "twice/second")
    weak = two_people(data / "dl19", "people/h3", "people/h4")
    weaker = with_team_at(0.20, weak, random)
    yield Case("GPT-4o", world, [world.good], least_passes=0.99, most_pairs=170)
    yield Case(
        "GPT-4o, with the labels as two people's", twice, [twice.good], least_passes=0.99, most_pairs=170
    )
    yield Case("GPT-4o, with h3 and h4", weak, [weak.good], most_passes=0.45)
    yield Case("GPT-4o, with h3 and a more careless h4", weaker, [weaker.good], most_passes=0.05)
    yield Case("Llama 3.2", world, [world.bad], most_passes=0, most_pairs=220)
    yield Case("0.10 below the people", world, borderline[:1], most_passes=0.05)
    yield Case("0.15 below", world, [world.judge_below(0.15, random)], most_passes=0.01)
    yield Case("The best of ten at 0.10 below", world, borderline, most_passes=0.10)
    yield borderline_case("0.10 below, graded as relevant or not", as_binary(world, 1), random)


def borderline_case(name: str, world: World, random: np.random.Generator) -> Case:
    return Case(name, world, [world.judge_below(0.10, random)], most_passes=0.05)
