"""A judge's versions side by side."""

from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from calibration.gate.kappas import judge_kappa, measure_pairs
from calibration.gate.rules import GradedPair
from calibration.judges.selectors import cost_a_pair
from calibration.lab.tryouts import Judged, Lab, Tryout, example_ids
from core.errors import Refused
from labelling.agreement.intervals import KappaEstimate


@dataclass(frozen=True)
class Kappa:
    value: float
    interval: tuple[float, float]

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.interval[0]:.2f} to {self.interval[1]:.2f})"


class Change(NamedTuple):
    earlier: Judged
    later: Judged


@dataclass(frozen=True)
class Changes:
    """The pairs that two versions graded differently, largest change first."""

    since: int
    pairs: list[Change]
    closer: int
    further: int

    @property
    def changed(self) -> int:
        return len(self.pairs)


@dataclass(frozen=True)
class VersionRow:
    version: int
    model: str
    answered: int
    unanswered: int
    unasked: int
    outdated: bool
    # The judge's kappa rests on these: someone labelled them, and no version here has them as examples.
    n: int
    kappa_judge: Kappa | None
    kappa_people: Kappa | None
    cost_per_1000: float | None
    seconds_a_pair: float | None
    changes: Changes | None

    @property
    def tried(self) -> bool:
        return bool(self.answered or self.unanswered)

    @property
    def notes(self) -> list[str]:
        notes = {
            "not tried": not self.tried,
            "out of date": self.outdated,
            f"{self.unanswered} unanswered": self.unanswered,
            f"{self.unasked} not asked": self.unasked and self.tried,
        }
        return [note for note, holds in notes.items() if holds]


def examples_left_out(lab: Lab) -> set[int]:
    """Those of any version, so that all are measured on the same pairs."""
    used = {pair for tryout in lab.tryouts for pair in example_ids(tryout.judge)}
    return used & {pair.pk for pair in lab.pairs}


def compare_versions(lab: Lab) -> list[VersionRow]:

    rows, left_out = [], examples_left_out(lab)
    for tryout in lab.tryouts:
        replies = [judged.reply for judged in tryout.judged.values()]
        graded = [
            GradedPair(j.pair.grades, j.reply.grade) for pk, j in tryout.judged.items() if pk not in left_out
        ]
        kappas = measure_pairs(graded, len(lab.rubric.grades))
        unanswered = sum(reply.grade is None for reply in replies)
        rows.append(
            VersionRow(
                version=tryout.judge.version,
                model=tryout.judge.backend.model_name,
                answered=len(replies) - unanswered,
                unanswered=unanswered,
                unasked=tryout.unasked,
                outdated=tryout.outdated,
                n=sum(bool(pair.people) for pair in graded),
                kappa_judge=_kappa(judge_kappa(graded, len(lab.rubric.grades))),
                kappa_people=_kappa(kappas.people),
                cost_per_1000=_cost_per_1000(tryout) if replies else None,
                seconds_a_pair=fmean(reply.seconds for reply in replies) if replies else None,
                changes=changes_of(lab, tryout),
            )
        )
    return rows


def changes_of(lab: Lab, later: Tryout, since: int | None = None) -> Changes | None:
    """By default, since the version that was tried before it. None unless both have been tried."""
    before = (other for other in lab.tried if other.judge.version < later.judge.version)
    earlier = next(before, None) if since is None else lab.tryout(since)
    if not (earlier and earlier.judged and later.judged):
        return None
    both = ((earlier.judged[pk], judged) for pk, judged in later.judged.items() if pk in earlier.judged)
    pairs = [Change(a, b) for a, b in both if a.reply.grade != b.reply.grade]
    pairs.sort(key=lambda two: -abs((two[0].reply.grade or 0) - (two[1].reply.grade or 0)))
    gaps = [(a.gap, b.gap) for a, b in pairs if a.gap is not None and b.gap is not None]
    return Changes(earlier.judge.version, pairs, sum(b < a for a, b in gaps), sum(b > a for a, b in gaps))


def require_changes(lab: Lab, later: Tryout, since: int | None) -> Changes:
    if changes := changes_of(lab, later, since):
        return changes
    raise Refused("Two versions must have been tried on these pairs before any can have changed.")


def _kappa(estimate: "KappaEstimate | None") -> Kappa | None:
    return Kappa(float(estimate.value), estimate.kappa_interval()) if estimate else None


def _cost_per_1000(tryout: Tryout) -> float | None:
    cost = cost_a_pair(tryout.judge, [judged.reply for judged in tryout.judged.values()])
    return cost and 1000 * cost
