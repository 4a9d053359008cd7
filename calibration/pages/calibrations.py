from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, F, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from calibration.actions.calibration_job import start_calibration
from calibration.actions.thresholds import set_thresholds
from calibration.models.calibration import Look
from calibration.models.gate_settings import thresholds_of
from calibration.pages.budget_forms import LimitsForm
from calibration.pages.looks_plot import plot_of_looks
from calibration.selectors.due import due_calibrations
from calibration.selectors.effort import calibration_effort
from calibration.selectors.judge_status import latest_calibration, status_of
from calibration.selectors.judges import get_judge, newest_judges
from calibration.selectors.look_agreement import agreements_at
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.pages.forms import Form, failures_on, valid_or_bad_input


class ThresholdsForm(Form):
    margin = forms.FloatField(label="The judge may be this far below the people")
    min_people = forms.FloatField(label="Lowest kappa between people")
    min_judge = forms.FloatField(label="Lowest kappa of the judge")


@lead_page
def calibration_list(request: ProjectRequest, project: Project) -> HttpResponse:
    form = ThresholdsForm(request.POST or None, initial=asdict(thresholds_of(project)))
    if form.is_valid():
        with failures_on(form):
            set_thresholds(project=project, **form.cleaned_data)
            messages.success(
                request, "The thresholds hold for calibrations that haven't had their first look."
            )
            return redirect("calibrations", project.slug)
    last_look = Look.objects.filter(calibration=OuterRef("pk")).order_by("-index")
    calibrations = project.calibrations.select_related("fingerprint__judge", "fingerprint__rubric").annotate(
        decision=Subquery(last_look.values("decision")[:1]), suspended_at=F("freeze__suspended_at")
    )
    tried = project.calibrations.filter(fingerprint__judge=OuterRef("pk"))
    context = {
        "calibrations": calibrations.order_by("-pk"),
        "untried": newest_judges(project).exclude(Exists(tried)),
        "effort": calibration_effort(project),
        "due": due_calibrations([project]),
        "form": form,
        "limits": LimitsForm(),
    }
    return render(request, "calibration/calibrations.html", context)


@lead_page
def calibration_detail(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    calibration = get_object_or_404(project.calibrations, pk=pk)
    status, rubric = status_of(calibration), calibration.fingerprint.rubric
    if request.htmx and not (status.progress and status.progress.waiting):
        return HttpResponseClientRefresh()
    context: dict[str, Any] = {
        "calibration": calibration,
        "status": status,
        "effort": None if status.look else calibration_effort(project),
    }
    if request.htmx:
        return render(request, "calibration/_next.html", context)
    context |= {
        "judge": calibration.fingerprint.judge,
        "limits": LimitsForm(),
        "agreements": agreements_at(status.look) if status.look else [],
        "grade_names": rubric.grade_names,
        "plot": plot_of_looks(
            list(calibration.looks.values_list("decision", flat=True)), calibration.thresholds["margin"]
        ),
    }
    return render(request, "calibration/calibration.html", context)


@lead_page
def latest(request: ProjectRequest, project: Project, name: str) -> HttpResponse:
    calibration = latest_calibration(get_judge(project, name))
    if calibration is None:
        return redirect("judge", project.slug, name)
    return redirect("calibration", project.slug, calibration.pk)


@lead_page
@require_POST
def calibrate(request: ProjectRequest, project: Project, name: str) -> HttpResponse:
    job = start_calibration(judge=get_judge(project, name), **valid_or_bad_input(LimitsForm(request.POST)))
    return redirect("job", project.slug, job.pk)


urlpatterns = [
    path("projects/<slug:project>/calibrations/", calibration_list, name="calibrations"),
    path("projects/<slug:project>/calibrations/<int:pk>/", calibration_detail, name="calibration"),
    path("projects/<slug:project>/judges/<str:name>/calibration/", latest, name="latest-calibration"),
    path("projects/<slug:project>/judges/<str:name>/calibrate/", calibrate, name="calibrate"),
]
