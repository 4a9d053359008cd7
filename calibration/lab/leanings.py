"""Where a judge grades above or below the people, and what to try about it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot, inf, sqrt
from statistics import fmean, quantiles

from scipy.special import stdtrit

# A smaller group is plotted, but nothing is concluded from it.
ENOUGH_PAIRS = 10
MOST_TAGS = 20
CURES = {
    "more lenient": "Say in the prompt what falls short, and add examples that it graded too high.",
    "harsher": "Say in the prompt what is good enough, and add examples that it graded too low.",
}


@dataclass(frozen=True)
class Observation:
    people: Sequence[int]
    judge: int
    tags: Sequence[str]
    characters: int

    @property
    def lean(self) -> float:
        return self.judge - fmean(self.people)


@dataclass(frozen=True)
class Lean:
    """The mean of the judge's grade less the people's, with its 95% interval."""

    name: str
    pairs: int
    mean: float
    interval: tuple[float, float] | None
    # By grade: the same for a second person. Nobody can go below the lowest grade, so it isn't 0.
    second_person: float | None
    # "more lenient", "harsher", or blank where chance could explain it.
    finding: str

    @property
    def in_words(self) -> str:
        interval = f" ({self.interval[0]:+.2f} to {self.interval[1]:+.2f})" if self.interval else ""
        second = "" if self.second_person is None else f", a second person {self.second_person:+.2f}"
        return f"{self.mean:+.2f}{interval}{second}"


@dataclass(frozen=True)
class Leanings:
    overall: Lean
    by_grade: list[Lean]
    by_tag: list[Lean]
    by_length: list[Lean]
    advice: list[str]


def find_leanings(seen: Sequence[Observation], grade_names: Sequence[str], *, has_prompt: bool) -> Leanings:
    overall = _lean("All pairs", [one.lean for one in seen])
    by_grade, by_tag, by_length = _by_grade(seen, grade_names), _by_tag(seen), _by_length(seen)
    places = [
        *((lean, f"where a person gave {lean.name}") for lean in by_grade),
        *((lean, f"on queries tagged {lean.name}") for lean in by_tag),
        *((lean, f"on documents of {lean.name}") for lean in by_length),
    ]
    # Differing from a second person is no fault where it brings the judge closer to the first.
    places = [(lean, place) for lean, place in places if (lean.mean > 0) == (lean.finding == "more lenient")]
    advice = []
    for finding in CURES:
        found = [(lean, place) for lean, place in places if lean.finding == finding]
        found.sort(key=lambda entry: -abs(entry[0].mean - (entry[0].second_person or 0)))
        cure = f" {CURES[finding]}" if has_prompt else ""
        where = "; ".join(place for _, place in found[:3])
        if overall.finding == finding:
            most = f", most of all {found[0][1]}" if found else ""
            advice.append(f"It is {finding} than the people by {abs(overall.mean):.2f} grades{most}.{cure}")
        elif found:
            advice.append(f"It is {finding} than the people {where}.{cure}")
    if advice:
        advice.append("Improving the judge fits cut points to the people's grades, which can correct a lean.")
    no_lean = "No lean stands out from chance. Read its reasons on the largest disagreements."
    return Leanings(overall, by_grade, by_tag, by_length, advice or [no_lean])


def _mean_and_margin(values: Sequence[float], weights: Sequence[int] | None) -> tuple[float, float]:
    """A value for each pair. The margin is Student's, and infinite for a single pair."""
    pairs, weights = len(values), weights or [1] * len(values)
    mean = fmean(values, weights)
    if pairs < 2:
        return mean, inf
    spread = hypot(*(weight * (value - mean) for value, weight in zip(values, weights, strict=True)))
    return mean, float(stdtrit(pairs - 1, 0.975)) * spread / sum(weights) * sqrt(pairs / (pairs - 1))


def _finding(differences: Sequence[float], weights: Sequence[int] | None) -> str:
    if len(differences) < ENOUGH_PAIRS:
        return ""
    mean, margin = _mean_and_margin(differences, weights)
    return ("more lenient" if mean > 0 else "harsher") if abs(mean) > margin else ""


def _lean(name: str, leans: Sequence[float], weights: Sequence[int] | None = None) -> Lean:
    mean, margin = _mean_and_margin(leans, weights)
    interval = None if margin == inf else (mean - margin, mean + margin)
    return Lean(name, len(leans), mean, interval, None, _finding(leans, weights))


def _at_grade(seen: Sequence[Observation], grade: int, name: str) -> Lean:
    """A pair counts once for each person who gave the grade: only then are judge and second person alike."""
    lean = _lean(name, [one.judge - grade for one in seen], [one.people.count(grade) for one in seen])
    shared = [one for one in seen if len(one.people) > 1]
    weights = [one.people.count(grade) for one in shared]
    seconds = [(sum(one.people) - grade) / (len(one.people) - 1) for one in shared]
    return replace(
        lean,
        second_person=fmean(seconds, weights) - grade if shared else None,
        finding=_finding([one.judge - second for one, second in zip(shared, seconds, strict=True)], weights),
    )


def _by_grade(seen: Sequence[Observation], grade_names: Sequence[str]) -> list[Lean]:
    return [
        _at_grade(given, grade, f"{grade} {name}")
        for grade, name in enumerate(grade_names)
        if (given := [one for one in seen if grade in one.people])
    ]


def _by_tag(seen: Sequence[Observation]) -> list[Lean]:
    tagged = defaultdict(list)
    for one in seen:
        for tag in set(one.tags):
            tagged[tag].append(one.lean)
    commonest = sorted(tagged, key=lambda tag: (-len(tagged[tag]), tag))[:MOST_TAGS]
    return [_lean(tag, tagged[tag]) for tag in commonest]


def _by_length(seen: Sequence[Observation]) -> list[Lean]:
    """By quarter, with documents of one length kept together."""
    cuts = quantiles([one.characters for one in seen]) if len(seen) > 1 else []
    quarters = defaultdict(list)
    for one in sorted(seen, key=lambda one: one.characters):
        quarters[sum(one.characters > cut for cut in cuts)].append(one)
    return [
        _lean(f"{group[0].characters:,}–{group[-1].characters:,} characters", [one.lean for one in group])
        for group in quarters.values()
    ]
