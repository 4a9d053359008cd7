"""Trying and probing a judge, as jobs."""

from typing import Any

from django.urls import reverse

from calibration.actions.judge_jobs import run_judge_job, start_judge_job
from calibration.actions.practice import require_lab_pairs, try_judge
from calibration.actions.probes import probe_judge, require_probeable
from calibration.models.judge import Judge
from core.wording import counted
from jobs.models import Job
from jobs.work import Work


def start_tryout(*, judge: Judge, sample: bool = False, background: bool = True, **limits: Any) -> Job:
    require_lab_pairs(judge.project, sample=sample)
    title = f"Try {judge} on the {'unsealed sample' if sample else 'practice set'}"
    url = reverse("lab", args=[judge.project.slug, judge.name], query={"sample": "on"} if sample else None)
    return start_judge_job(tryout, judge, title, url, background, limits, sample=sample)


def start_probes(*, judge: Judge, background: bool = True, **limits: Any) -> Job:
    require_probeable(judge)
    url = reverse("lab-probes", args=[judge.project.slug, judge.name])
    return start_judge_job(probes, judge, f"Probe {judge}", url, background, limits)


def tryout(work: Work) -> dict[str, Any]:
    def ask(judge: Judge, **asking: Any) -> dict[str, Any]:
        asked = try_judge(judge=judge, sample=work.arguments["sample"], **asking)
        return {"summary": f"{judge} was tried on {counted(asked, 'pair')}."}

    return run_judge_job(work, ask)


def probes(work: Work) -> dict[str, Any]:
    def ask(**asking: Any) -> dict[str, Any]:
        probing = probe_judge(**asking)
        return {"summary": probing.summary, "rates": probing.rates}

    return run_judge_job(work, ask)
