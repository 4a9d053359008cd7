"""Pools of labelled pairs for the gate's simulation, and judges at a known distance below their people."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.gate.kappas import Kappas, measure
from labelling.agreement.intervals import Integers, Labels
from tests.support.reference import read_grades

UNLABELLED = -1
SIZE = 45_000


@dataclass(frozen=True)
class World:
    """`people` has a row a pair and a column a person. A judge answers as `good`, or slips to `bad`."""

    people: Integers
    good: Integers
    bad: Integers
    grades: int

    def kappas(self, judge: Integers, rows: Integers | slice = slice(None)) -> Kappas:
        people = self.people[rows]
        pair, rater = np.nonzero(people != UNLABELLED)
        return measure(Labels(pair, rater, people[pair, rater], self.grades), judge[rows])

    def judge_below(self, gap: float, random: np.random.Generator) -> Integers:
        """A judge that slips on just enough pairs to be `gap` below the people over the whole pool."""
        luck, low, high = random.random(len(self.good)), 0.0, 1.0
        while high - low > 1e-6:
            slips = (low + high) / 2
            judge = np.where(luck < slips, self.bad, self.good)
            excess = self.kappas(judge).difference.value + gap
            if abs(excess) < 3e-4:
                return judge
            low, high = (slips, high) if excess > 0 else (low, slips)
        raise ValueError(f"No mixture of these two judges is {gap} below the people.")


def dl19(folder: Path) -> World:
    """The pairs that two people labelled, with GPT-4o as the good judge and Llama 3.2 as the bad one."""
    people = [read_grades(path) for path in sorted(folder.glob("people/*.qrels"))]
    pairs = sorted(read_grades(folder / "twice/first.qrels"))
    models = [read_grades(folder / f"llm/{name}.qrels") for name in ("gpt-4o", "llama3.2")]
    table = np.array([[given.get(pair, UNLABELLED) for given in people + models] for pair in pairs])
    table = np.tile(table, (SIZE // len(pairs), 1))
    return World(table[:, :-2], table[:, -2], table[:, -1], grades=4)


def two_people(folder: Path, first: str, second: str) -> World:
    """The pairs that two files of people's grades share, with the same judges as `dl19`."""
    given = [read_grades(folder / f"{name}.qrels") for name in (first, second, "llm/gpt-4o", "llm/llama3.2")]
    pairs = sorted(given[0].keys() & given[1].keys())
    table = np.tile([[grades[pair] for grades in given] for pair in pairs], (SIZE // len(pairs), 1))
    return World(table[:, :2], table[:, 2], table[:, 3], grades=4)


def with_team_at(kappa: float, world: World, random: np.random.Generator) -> World:
    """The second of two people gives another pair's grade often enough to bring them down to `kappa`."""
    first, second = world.people.T
    careless = random.random(len(second)) > kappa / world.kappas(world.good).people.value
    second = np.where(careless, random.permutation(second), second)
    return World(np.column_stack([first, second]), world.good, world.bad, world.grades)


def as_binary(world: World, relevant_from: int) -> World:
    def cut(grades: Integers) -> Integers:
        return np.where(grades == UNLABELLED, UNLABELLED, grades >= relevant_from)

    return World(cut(world.people), cut(world.good), cut(world.bad), grades=2)


def simulated(
    random: np.random.Generator,
    *,
    mix: list[float],
    noise: float,
    annotators: int = 2,
    slip: int | None = None,
) -> World:
    """Simulated people see a pair's true relevance through noise, each with a leniency of their own.

    `mix` is each grade's share. With more than two annotators, some label far more than others and a
    pair has two to four of them. A judge that slips gives the grade `slip`, or else another pair's.
    """
    truth = random.normal(size=SIZE)

    def grade(seen: np.ndarray) -> Integers:
        return np.searchsorted(np.quantile(seen, np.cumsum(mix)[:-1]), seen)

    leniency = np.linspace(-0.3, 0.3, annotators) * noise
    people = grade(truth[:, None] + leniency + noise * random.normal(size=(SIZE, annotators)))
    keenness = random.exponential(size=people.shape) * np.arange(1, annotators + 1)
    overlap = random.choice([2, 3, 4], p=[0.7, 0.2, 0.1], size=(SIZE, 1))
    people[keenness.argsort(axis=1).argsort(axis=1) >= overlap] = UNLABELLED
    good = grade(truth)
    return World(people, good, random.permutation(good) if slip is None else np.full(SIZE, slip), len(mix))


RARE = [0.9, 0.1]
RARE_GRADED = [0.9, 0.05, 0.03, 0.02]
SIX_GRADES = [0.3, 0.2, 0.2, 0.15, 0.1, 0.05]
FOUR_GRADES = [0.4, 0.3, 0.2, 0.1]

THREE_GRADES = [0.26, 0.63, 0.11]
FIVE_GRADES = [0.6, 0.2, 0.1, 0.07, 0.03]
TEN_GRADES = [0.25, 0.15, 0.12, 0.1, 0.1, 0.08, 0.07, 0.06, 0.04, 0.03]

SIMULATED = {
    "Binary": {"mix": [0.6, 0.4], "noise": 0.5},
    "0–2": {"mix": THREE_GRADES, "noise": 0.6},
    "0–2, close agreement, rare wild answers": {"mix": THREE_GRADES, "noise": 0.15, "slip": 2},
    "0–4": {"mix": FIVE_GRADES, "noise": 0.7},
    "0–4, close agreement, rare wild answers": {"mix": FIVE_GRADES, "noise": 0.2, "slip": 4},
    "0–9": {"mix": TEN_GRADES, "noise": 0.7},
    "0–9, close agreement, rare wild answers": {"mix": TEN_GRADES, "noise": 0.2, "slip": 9},
    "0–5": {"mix": SIX_GRADES, "noise": 0.7},
    "0–5, close agreement, rare wild answers": {"mix": SIX_GRADES, "noise": 0.2, "slip": 5},
    "Three annotators, uneven overlap": {"mix": FOUR_GRADES, "noise": 0.7, "annotators": 3},
    "Ten annotators, uneven overlap": {"mix": FOUR_GRADES, "noise": 0.7, "annotators": 10},
    "Nine in ten irrelevant, 0–3": {"mix": RARE_GRADED, "noise": 0.5},
    "Nine in ten irrelevant, 0–3, close agreement": {"mix": RARE_GRADED, "noise": 0.15},
    "Nine in ten irrelevant, 0–3, rare wild answers": {"mix": RARE_GRADED, "noise": 0.2, "slip": 3},
    "Nine in ten irrelevant, binary": {"mix": RARE, "noise": 0.5},
    "Nine in ten irrelevant, binary, five annotators": {"mix": RARE, "noise": 0.3, "annotators": 5},
    "Nine in ten irrelevant, binary, a judge that misses": {"mix": RARE, "noise": 0.2, "slip": 0},
    "Nine in ten irrelevant, binary, people who never differ": {"mix": RARE, "noise": 0.0},
}
