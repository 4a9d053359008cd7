"""The page that lists a project's changes, and undoes one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from core.errors import Refused
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from loading.changes.actions import undo_change
from loading.changes.selectors import listed_changes

PAGE_SIZE = 50


@lead_page
def changes(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(listed_changes(project), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "loading/changes/changes.html", {"page": page})


@lead_page
@require_POST
def undo(request: ProjectRequest, project: Project, number: int) -> HttpResponse:
    change, dry_run = get_object_or_404(project.changes, number=number), "preview" in request.POST
    try:
        undone = undo_change(project=project, number=number, dry_run=dry_run, by=request.member)
        if dry_run:
            return render(request, "loading/changes/undo.html", {"change": change, "undone": undone})
        messages.success(request, " ".join([undone.summary, *undone.notes]))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("changes", project.slug)


urlpatterns = [
    path("projects/<slug:project>/changes/", changes, name="changes"),
    path("projects/<slug:project>/changes/<int:number>/undo/", undo, name="change-undo"),
]
