"""The pairs that the lab may show beside a judge's answer. None of them is sealed."""

from dataclasses import dataclass
from statistics import median

from django.db.models import QuerySet

from calibration.models.sample import Sample
from calibration.selectors.samples import PEOPLE_A_PAIR
from core.errors import Refused
from labelling.models.label import Label
from labelling.models.pair import Pair, Part
from labelling.models.project import Project
from labelling.models.queue import Reason
from labelling.selectors.cases import PairDetail, pair_details
from labelling.selectors.gold import failing_member_ids
from labelling.selectors.gold_candidates import practice_pairs
from labelling.selectors.queue import queue_progress


@dataclass(frozen=True)
class LabPair:
    case: PairDetail
    # Without those of annotators who fail the gold checks, as in a calibration.
    labels: list[Label]

    @property
    def pk(self) -> int:
        return self.case.pair.pk

    @property
    def grades(self) -> dict[str, int]:
        return {str(label.member): label.grade for label in self.labels if label.grade is not None}

    @property
    def people_grade(self) -> float | None:
        """The lead's ruling, else the median, which may lie between two grades."""
        if self.case.ruling:
            return self.case.ruling.grade
        return median(grades.values()) if (grades := self.grades) else None


@dataclass(frozen=True)
class PracticeState:
    pairs: int
    # By two people or more.
    labelled: int
    queued: bool
    labels_missing: int


def unsealed_sample(project: Project) -> Sample | None:
    """The one that was opened last."""
    return project.samples.filter(unsealed_at__isnull=False, drawn__position=0).order_by("pk").last()


def pairs_for_lab(project: Project, *, sample: bool = False) -> QuerySet[Pair]:
    """The practice set or, with `sample`, the pairs of the unsealed sample. In the stored random order."""
    if not sample:
        return practice_pairs(project).order_by("-draw")
    if (opened := unsealed_sample(project)) is None:
        raise Refused("No sample has been unsealed, so the lab can show only the practice set.")
    return Pair.objects.filter(drawn__sample=opened, part=Part.UNSEALED).order_by("draw")


def lab_pairs(project: Project, *, sample: bool = False) -> list[LabPair]:
    failing = failing_member_ids(project)
    return [
        LabPair(case, [label for label in case.labels if label.member_id not in failing])
        for case in pair_details(
            project, list(pairs_for_lab(project, sample=sample).values_list("pk", flat=True))
        )
    ]


def practice_state(project: Project, pairs: list[LabPair]) -> PracticeState:
    asked = next((part for part in queue_progress(project) if part.reason == Reason.PRACTICE), None)
    return PracticeState(
        pairs=len(pairs),
        labelled=sum(len(pair.grades) >= PEOPLE_A_PAIR for pair in pairs),
        queued=asked is not None and asked.pairs >= len(pairs),
        labels_missing=asked.labels_missing if asked else 0,
    )
