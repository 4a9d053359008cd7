from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from core.forms import failures_on
from evaluation.comparisons.actions import do_or_start
from evaluation.comparisons.selectors import run_names
from evaluation.comparisons.views import MEASURES, RunChoice, ScoringForm, go_to
from evaluation.scoring.metrics import ADDITIVE, SPOT_CHECK_LABELS, USUAL_SPOT_CHECK_LABELS
from evaluation.spot_checks.actions import start_spot_check
from evaluation.spot_checks.selectors import spot_check_result, spot_check_results
from labelling.projects.access import ProjectRequest, results_page
from labelling.projects.models import Project


class SpotCheckForm(ScoringForm):
    a = RunChoice(label="Baseline")
    b = RunChoice(label="System")
    measure = forms.ChoiceField(
        label="Metric", choices={name: MEASURES[name].partition(":")[0] for name in ADDITIVE}
    )
    labels = forms.IntegerField(
        initial=USUAL_SPOT_CHECK_LABELS, min_value=SPOT_CHECK_LABELS[0], max_value=SPOT_CHECK_LABELS[-1]
    )


@results_page
def spot_checks(request: ProjectRequest, project: Project) -> HttpResponse:
    runs = run_names(project)
    initial = {"a": request.GET.get("a"), "b": request.GET.get("b") or (runs and runs[-1])}
    form = SpotCheckForm(runs, request.POST or None, initial=initial)
    if form.is_valid():
        with failures_on(form):
            title = "Draw a spot check"
            return go_to(
                project, do_or_start(start_spot_check, project=project, title=title, **form.cleaned_data)
            )
    context = {
        "form": form,
        "ready": len(runs) > 1 and project.freezes.exists(),
        "checks": spot_check_results(project, project.spot_checks.all()[:50]),
    }
    return render(request, "evaluation/spot_checks/spot_checks.html", context)


@results_page
def spot_check(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:

    result = spot_check_result(get_object_or_404(project.spot_checks, number=pk))
    context = {
        "result": result,
        "done": result.drawn - result.waiting,
    }
    return render(request, "evaluation/spot_checks/spot_check.html", context)


urlpatterns = [
    path("projects/<slug:project>/evaluations/spot-checks/", spot_checks, name="spot-checks"),
    path("projects/<slug:project>/evaluations/spot-checks/<int:pk>/", spot_check, name="spot-check"),
]
