from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from evaluation.qrels import selectors
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project


@lead_page
def cross_check(request: ProjectRequest, project: Project) -> HttpResponse:
    """It reads every label, so the page doesn't wait for it."""
    return render(request, "evaluation/qrels/cross_check.html", {"check": selectors.cross_check(project)})


urlpatterns = [
    path("projects/<slug:project>/query-sets/cross-check/", cross_check, name="cross-check"),
]
