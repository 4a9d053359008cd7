from typing import NamedTuple

from calibration.models.calibration import Verdict
from calibration.models.judge import Judge
from calibration.selectors.due import LABELS_ARE_IN, due_calibrations
from calibration.selectors.judges import changed_parts, known_parts, newest_judges
from labelling.models.project import Project

TONES = {"Frozen": "good", Verdict.FAIL.label: "bad", Verdict.SUSPENDED.label: "bad", "Not calibrated": ""}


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
        "fingerprint__judge", "fingerprint__parts", "verdict", "voided", "freeze__suspended_at"
    )
    last = {calibration["fingerprint__judge"]: calibration for calibration in calibrations}
    due = {calibration.fingerprint.judge_id for calibration in due_calibrations([project])}

    def status(judge: Judge) -> str:
        if (calibration := last.get(judge.pk)) is None:
            return "Not calibrated"
        if calibration["freeze__suspended_at"]:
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
