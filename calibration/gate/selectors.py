from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from calibration.gate.kappas import agreements_among
from calibration.gate.models import Look, Verdict
from calibration.gate.rules import LOOKS, graded_pairs
from calibration.gate.samples import PEOPLE_A_PAIR, sample_progress, sealed_sample
from calibration.gate.status import LABELS_ARE_IN, due_calibrations, is_suspended
from calibration.judges.models import Judge
from calibration.judges.selectors import changed_parts, known_parts, newest_judges
from labelling.agreement.kappa import RaterAgreement
from labelling.annotating.selectors import recent_labels
from labelling.projects.models import Project

# A clearly good or clearly bad judge is mostly decided by the second look.
USUAL_PAIRS = LOOKS[1]
ASSUMED_SECONDS = 30.0
TIMED_LABELS = range(20, 500)

TONES = {"Frozen": "good", Verdict.FAIL.label: "bad", Verdict.SUSPENDED.label: "bad", "Not calibrated": ""}


@dataclass(frozen=True)
class Effort:
    labels: int
    seconds_a_label: float
    pace_is_measured: bool
    pool_size: int

    @property
    def hand_is_cheaper(self) -> bool:
        return 0 < self.pool_size <= self.labels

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
            forecast += (
                f" The pool has only {self.pool_size:,} pairs, so labelling all of it by hand is cheaper."
            )
        return forecast


def calibration_effort(project: Project) -> Effort:
    rubric, sample = project.rubric, sealed_sample(project)
    given = sample_progress(sample, USUAL_PAIRS).labels_given if sample else 0
    newest = recent_labels(rubric).values_list("seconds", flat=True)
    timed = [seconds for seconds in newest[: TIMED_LABELS.stop] if seconds]
    measured = len(timed) >= TIMED_LABELS.start
    pace = median(timed) if measured else ASSUMED_SECONDS
    return Effort(PEOPLE_A_PAIR * USUAL_PAIRS - given, pace, measured, project.pool_size)


class ListedJudge(NamedTuple):
    judge: Judge
    status: str

    @property
    def tone(self) -> str:
        return TONES.get(self.status, "warn")


def listed_judges(project: Project) -> list[ListedJudge]:
    """Each judge's newest version and its status in a word, in a fixed number of queries."""
    rubric = project.rubric
    calibrations = project.calibrations.order_by("pk").values(
        "fingerprint__judge", "fingerprint__parts", "verdict", "voided", suspended=is_suspended()
    )
    last = {calibration["fingerprint__judge"]: calibration for calibration in calibrations}
    due = {calibration.fingerprint.judge_id for calibration in due_calibrations([project])}

    def status(judge: Judge) -> str:
        if (calibration := last.get(judge.pk)) is None:
            return "Not calibrated"
        if calibration["suspended"]:
            return str(Verdict.SUSPENDED.label)
        if calibration["voided"] or changed_parts(
            calibration["fingerprint__parts"], known_parts(judge, project, rubric)
        ):
            return str(Verdict.OUT_OF_DATE.label)
        if judge.pk in due:
            return LABELS_ARE_IN
        return (
            "Frozen" if calibration["verdict"] == Verdict.PASS else str(Verdict(calibration["verdict"]).label)
        )

    return [ListedJudge(judge, status(judge)) for judge in newest_judges(project)]


def agreements_at(look: Look) -> list["RaterAgreement"]:
    """Where people disagree, nothing is said of the judge."""

    fingerprint = look.calibration.fingerprint
    return agreements_among(
        graded_pairs(look.evidence),
        judge=None if look.decision["verdict"] == Verdict.PEOPLE_DISAGREE else str(fingerprint.judge),
        grades=len(fingerprint.rubric.grades),
        relevant_from=fingerprint.rubric.relevant_from,
    )
