from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from evaluation.qrels import selectors
from labelling.pool.selectors import WHY_WITHHELD, history_of, pair_detail_or_404
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project


@lead_page
def cross_check(request: ProjectRequest, project: Project) -> HttpResponse:
    """It reads every label, so the page doesn't wait for it."""
    return render(request, "evaluation/qrels/cross_check.html", {"check": selectors.cross_check(project)})


@lead_page
def one_pair(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    """A pair's page is here, above the judges, because it shows the grade that the pair has in the qrels."""
    detail, rubric = pair_detail_or_404(project, pk), project.rubric
    exported = selectors.exported_grade(project, detail)
    context = {
        "detail": detail,
        "history": history_of(detail),
        "rubric": rubric,
        "why": WHY_WITHHELD,
        "exported": exported and {**exported, "name": rubric.grade_names[exported["grade"]]},
    }
    return render(request, "labelling/pool/pair.html", context)


urlpatterns = [
    path("projects/<slug:project>/pool/<int:pk>/", one_pair, name="pair"),
    path("projects/<slug:project>/query-sets/cross-check/", cross_check, name="cross-check"),
]
