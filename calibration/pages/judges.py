from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from calibration.pages.budget_forms import LimitsForm
from calibration.selectors.effort import calibration_effort
from calibration.selectors.judge_list import listed_judges
from calibration.selectors.judge_status import has_outgrown, latest_calibration, valid_freeze, why_not_frozen
from calibration.selectors.judges import judge_or_404, versions_of
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project


@lead_page
def judge_list(request: ProjectRequest, project: Project) -> HttpResponse:
    return render(request, "calibration/judges/list.html", {"rows": listed_judges(project)})


@lead_page
def judge_detail(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest = judge_or_404(project, judge)
    freeze, calibration = valid_freeze(newest), latest_calibration(newest)
    context = {
        "judge": newest,
        "has_prompt": newest.backend.has_prompt,
        "freeze": freeze,
        "outgrown": freeze and has_outgrown(freeze),
        "why_not": "" if freeze else why_not_frozen(newest),
        "calibration": calibration,
        "limits": LimitsForm(),
        "effort": None if calibration else calibration_effort(project),
        "fingerprint": freeze.fingerprint if freeze else newest.fingerprints.filter(forgotten=False).last(),
        "versions": versions_of(project, judge).defer("examples"),
    }
    return render(request, "calibration/judges/detail.html", context)


urlpatterns = [
    path("projects/<slug:project>/judges/", judge_list, name="judges"),
    path("projects/<slug:project>/judges/<str:judge>/", judge_detail, name="judge"),
]
