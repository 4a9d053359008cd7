from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from typing import Any

from core.errors import BadInput
from evaluation.scoring.metrics import CUTOFFS, DEEPEST, MEASURES, USUAL_TOP_GRADE, Metric, parse_metric
from labelling.rubrics.text import HIGHEST_GAIN, RubricText, gains_of

TESTS = {"randomization": "randomization test", "bootstrap": "bootstrap test", "t": "t-test"}
GAINS = ("linear", "exponential")
# What becomes of a labelled query that a run lacks: it scores 0, or no system is scored on it.
MISSING = ("zero", "skip")
HEADLINE = ("nDCG@10", "P@10", "R@10", "RR", "AP")
FEWEST_RESAMPLES, MOST_RESAMPLES = 1000, 1_000_000
MOST_RELEVANT_FROM = 1_000_000
# The longest list of metrics, of cutoffs or of gains to detect.
MOST_LISTED = 1000


@dataclass(frozen=True)
class Options:
    """All that decides an evaluation's result, besides its labels and runs. It is saved with one as JSON."""

    # The first one decides the verdict.
    metrics: tuple[str, ...] = ()
    # Also compare the headline metrics and score all the others, as happens when no metric is named.
    all_metrics: bool = False
    cutoffs: tuple[int, ...] = CUTOFFS
    gain: str = "linear"
    # None is the rubric's, or 1 on files.
    relevant_from: int | None = None
    missing: str = "zero"
    # Each grade's gain, from grade 0 up, where the gain is linear. None is the rubric's, or the grades.
    gains: tuple[float, ...] = ()
    # Where ERR takes the scale to end. None is 4, or the rubric's highest grade if that is higher.
    top_grade: int | None = None
    judged_only: bool = False
    # Results are chunks. Their document's id is what comes before this separator, or is in this field.
    chunk_separator: str = ""
    parent_field: str = ""
    test: str = "randomization"
    resamples: int = 10_000
    alpha: float = 0.05
    every_two: bool = False
    detect: tuple[float, ...] = (0.01, 0.02, 0.05)
    minimum: Mapping[str, float] = field(default_factory=dict)
    max_drop: Mapping[str, float] = field(default_factory=dict)
    significant_only: bool = False

    def __post_init__(self) -> None:
        if max(map(len, (self.metrics, self.cutoffs, self.detect))) > MOST_LISTED:
            raise BadInput(f"Give at most {MOST_LISTED:,} metrics, values of k or gains to detect.")
        if not 0 <= (self.relevant_from or 0) <= MOST_RELEVANT_FROM:
            raise BadInput(f"The lowest relevant grade must be from 0 to {MOST_RELEVANT_FROM:,}.")
        if not all(1 <= k <= DEEPEST for k in self.cutoffs):
            raise BadInput(f"k must be from 1 to {DEEPEST:,}.")
        if not 0.001 <= self.alpha <= 0.5:
            raise BadInput("The significance level must be from 0.001 to 0.5.")
        if not FEWEST_RESAMPLES <= self.resamples <= MOST_RESAMPLES:
            raise BadInput(
                f"The number of resamples must be from {FEWEST_RESAMPLES:,} to {MOST_RESAMPLES:,}."
            )
        if not all(isfinite(gain) and gain >= 1e-6 for gain in self.detect):
            raise BadInput("A gain to detect must be a number above 0.")
        if not all(
            isfinite(limit) and limit >= 0 for limit in [*self.minimum.values(), *self.max_drop.values()]
        ):
            raise BadInput("A minimum or a largest drop must be a number from 0 up.")
        self._check_scale_and_chunks()
        if len(self.scored) > 200:
            raise BadInput("One evaluation takes at most 200 metrics.")

    def _check_scale_and_chunks(self) -> None:
        if not all(0 <= gain <= HIGHEST_GAIN for gain in self.gains) or sorted(self.gains) != [*self.gains]:
            raise BadInput(
                f"Give the gains from grade 0 upwards: numbers from 0 to {HIGHEST_GAIN:,} that never fall."
            )
        if self.gains and self.gain == "exponential":
            raise BadInput("Give each grade's gain, or exponential gain, and not both.")
        if self.top_grade is not None and not 1 <= self.top_grade <= 100:
            raise BadInput("The top grade must be from 1 to 100.")
        if self.chunk_separator and self.parent_field:
            raise BadInput("Name a chunk's document by a separator or by a field, and not both.")

    def under(self, rubric: RubricText) -> "Options":
        """Returns these options, with the rubric's threshold, gains and scale where they name none."""
        return replace(
            self,
            relevant_from=rubric.relevant_from if self.relevant_from is None else self.relevant_from,
            gains=self.gains or (gains_of(rubric.grades) if self.gain == "linear" else ()),
            top_grade=self.top_grade or max(USUAL_TOP_GRADE, len(rubric.grades) - 1),
        )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        """From JSON, a form or a command. What is left empty takes its default."""
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in given.items()
        }
        return cls(**{name: value for name, value in values.items() if value not in (None, ())})

    def parse(self, names: Iterable[str]) -> list[Metric]:
        relevant_from = 1 if self.relevant_from is None else self.relevant_from
        exponential = self.gain == "exponential"
        metrics = (
            metric
            for name in names
            for metric in parse_metric(
                name,
                relevant_from=relevant_from,
                exponential=exponential,
                cutoffs=self.cutoffs,
                gains=self.gains,
                judged_only=self.judged_only,
                top_grade=self.top_grade or USUAL_TOP_GRADE,
            )
        )
        return list(dict.fromkeys(metrics))

    @cached_property
    def compared(self) -> list[Metric]:
        headline = HEADLINE if self.all_metrics or not self.metrics else ()
        return self.parse([*self.metrics, *headline, *self.minimum, *self.max_drop])

    @cached_property
    def scored(self) -> list[Metric]:
        if self.metrics and not self.all_metrics:
            return self.compared
        further = [f"{name}@{k}" for name in MEASURES if name not in ("RR", "AP") for k in self.cutoffs]
        return self.parse([*(metric.name for metric in self.compared), *further])

    @property
    def primary(self) -> Metric:
        return self.compared[0]
