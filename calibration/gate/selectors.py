from dataclasses import dataclass
from statistics import median

from django.db.models import QuerySet

from calibration.gate.kappas import agreements_among
from calibration.gate.models import Calibration, Look, Verdict
from calibration.gate.rules import LOOKS, USUAL_PAIRS, graded_pairs
from calibration.gate.samples import PEOPLE_A_PAIR, sample_progress, sealed_sample
from calibration.pool_labelling.coverage import unlabelled_at_top
from core.wording import counted
from labelling.agreement.kappa import RaterAgreement
from labelling.annotating.selectors import recent_labels
from labelling.projects.models import Project

ASSUMED_SECONDS = 30.0
TIMED_LABELS = range(20, 500)


@dataclass(frozen=True)
class Effort:
    labels: int
    seconds_a_label: float
    pace_is_measured: bool
    pool_size: int
    # The pool's pairs that have no grade yet.
    unlabelled: int

    @property
    def hand_is_cheaper(self) -> bool:
        return 0 < self.unlabelled <= self.labels

    def __str__(self) -> str:
        if not self.labels:
            return "People have already given as many labels as a calibration usually takes."
        minutes = self.labels * self.seconds_a_label / 60
        time = f"{minutes / 60:.1f} hours" if minutes >= 60 else f"{max(minutes, 1):.0f} min"
        pace = "your team's pace" if self.pace_is_measured else "an assumed pace"
        forecast = (
            f"Expect about {self.labels:,} more labels from people: {time} in all, at {pace} of "
            f"{self.seconds_a_label:.0f} s a label. "
            f"A close call takes more, at most {PEOPLE_A_PAIR * LOOKS[-1]:,}."
        )
        if self.hand_is_cheaper:
            left = "" if self.unlabelled == self.pool_size else " with no label"
            pairs = counted(self.unlabelled, "pair")
            forecast += f" The pool has only {pairs}{left}, so labelling by hand is cheaper."
        return forecast


def calibration_effort(project: Project) -> Effort:
    rubric, sample = project.rubric, sealed_sample(project)
    given = sample_progress(sample, USUAL_PAIRS).labels_given if sample else 0
    newest = recent_labels(rubric).values_list("seconds", flat=True)
    timed = [seconds for seconds in newest[: TIMED_LABELS.stop] if seconds]
    measured = len(timed) >= TIMED_LABELS.start
    pace = median(timed) if measured else ASSUMED_SECONDS
    labels = PEOPLE_A_PAIR * USUAL_PAIRS - given
    return Effort(labels, pace, measured, project.pool_size, unlabelled_at_top(project))


def unread_verdicts(projects: QuerySet[Project]) -> QuerySet[Calibration]:
    ended = Calibration.objects.filter(project__in=projects, unread=True, voided="")
    return ended.select_related("project", "fingerprint__judge").order_by("-pk")


def agreements_at(look: Look) -> list["RaterAgreement"]:
    """Where people disagree, nothing is said of the judge."""

    fingerprint = look.calibration.fingerprint
    return agreements_among(
        graded_pairs(look.evidence),
        judge=None if look.decision["verdict"] == Verdict.PEOPLE_DISAGREE else str(fingerprint.judge),
        grades=len(fingerprint.rubric.grades),
        relevant_from=fingerprint.rubric.relevant_from,
    )
