from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evaluation.actions.background import Saved, do_or_start, reproduce_or_start
from evaluation.downloads import evaluation_download
from evaluation.pages.evaluation_forms import EvaluationForm
from evaluation.reports.html import report_context
from evaluation.reports.tables import detailed_systems
from evaluation.selectors.downloads import DOWNLOADS
from evaluation.selectors.evaluations import run_names
from evaluation.selectors.side_by_side import with_pairwise
from jobs.models import Job
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.pages.forms import failures_on


def go_to(project: Project, result: Saved | Job) -> HttpResponse:
    if isinstance(result, Job):
        return redirect("job", project.slug, result.pk)
    return redirect(result.get_absolute_url())


def _evaluate(project: Project, arguments: dict[str, Any]) -> HttpResponse:
    from evaluation.actions.evaluate import evaluate_project

    return go_to(project, do_or_start(evaluate_project, project=project, title="Evaluate", **arguments))


@lead_page
def evaluations(request: ProjectRequest, project: Project) -> HttpResponse:
    runs = run_names(project)
    form = EvaluationForm(runs, request.POST or None, initial={"systems": runs})
    if form.is_valid():
        with failures_on(form):
            return _evaluate(project, form.arguments())
    saved = Paginator(project.evaluations.all(), 20).get_page(request.GET.get("page"))
    return render(request, "evaluation/evaluations.html", {"form": form, "runs": runs, "saved": saved})


@lead_page
def evaluation(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    saved = get_object_or_404(project.evaluations, pk=pk)
    report = with_pairwise(saved.summary, saved, verdicts=False)
    systems = detailed_systems(report)
    system = request.GET.get("system", "")
    system = system if system in systems else report["verdict"]["system"]
    context = {
        **report_context(report, [system]),
        "evaluation": saved,
        "system": system,
        "systems": systems,
        "caveats": [caveat["kind"] for caveat in report["verdict"]["caveats"]],
    }
    return render(request, "evaluation/evaluation.html", context)


@lead_page
@require_POST
def evaluate_again(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    saved = get_object_or_404(project.evaluations, pk=pk)
    return _evaluate(
        project, {"systems": saved.systems, "source": saved.source, "options": saved.summary["options"]}
    )


@lead_page
@require_POST
def reproduce(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    saved = get_object_or_404(project.evaluations, pk=pk)
    result = reproduce_or_start(evaluation=saved)
    if isinstance(result, Job):
        return go_to(project, result)
    messages.success(request, result)
    return redirect(saved)


@lead_page
@require_POST
def holes(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    from evaluation.actions.holes import label_holes

    saved = get_object_or_404(project.evaluations, pk=pk)
    result = label_holes(evaluation=saved)
    messages.add_message(
        request, messages.WARNING if result.not_loaded else messages.SUCCESS, result.sentence
    )
    return redirect(saved)


@lead_page
def download(request: ProjectRequest, project: Project, pk: int, kind: str) -> HttpResponse:
    return evaluation_download(get_object_or_404(project.evaluations, pk=pk), kind)


urlpatterns = [
    path("projects/<slug:project>/evaluations/", evaluations, name="evaluations"),
    path("projects/<slug:project>/evaluations/<int:pk>/", evaluation, name="evaluation"),
    path("projects/<slug:project>/evaluations/<int:pk>/again/", evaluate_again, name="evaluate-again"),
    path("projects/<slug:project>/evaluations/<int:pk>/reproduce/", reproduce, name="reproduce"),
    path("projects/<slug:project>/evaluations/<int:pk>/holes/", holes, name="label-holes"),
    *(
        path(
            f"projects/<slug:project>/evaluations/<int:pk>/{name}",
            download,
            {"kind": kind},
            f"evaluation-{kind}",
        )
        for kind, (name, _) in DOWNLOADS.items()
    ),
]
