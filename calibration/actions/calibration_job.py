from typing import Any

from django.urls import reverse

from calibration.actions.calibrate import run_calibration
from calibration.actions.judge_jobs import run_judge_job, start_judge_job
from calibration.models.judge import Judge
from jobs.models import Job
from jobs.work import Work


def start_calibration(*, judge: Judge, background: bool = True, **limits: Any) -> Job:
    """`limits` are those of `Budget`."""
    url = reverse("latest-calibration", args=[judge.project.slug, judge.name])
    return start_judge_job(calibrate, judge, f"Calibrate {judge}", url, background, limits)


def calibrate(work: Work) -> dict[str, Any]:
    def ask(**asking: Any) -> dict[str, Any]:
        status = run_calibration(**asking)
        return {"summary": f"{status.sentence} {status.advice}", **status.as_dict()}

    return run_judge_job(work, ask)
