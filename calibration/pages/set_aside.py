from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from calibration.actions.set_aside import bring_back, set_aside
from calibration.selectors.judge_status import freezes_resting_on
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project


@lead_page
@require_POST
def set_aside_page(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.members, pk=pk)
    freezes = freezes_resting_on(rater)
    if freezes and "sure" not in request.POST:
        return render(request, "calibration/set_aside.html", {"rater": rater, "freezes": freezes})
    set_aside(member=rater)
    messages.success(request, f"The labels of {rater} are set aside. They are kept, and count for nothing.")
    return redirect("team", project.slug)


@lead_page
@require_POST
def bring_back_page(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    rater = get_object_or_404(project.members, pk=pk)
    bring_back(member=rater)
    messages.success(request, f"The labels of {rater} count again.")
    return redirect("team", project.slug)


urlpatterns = [
    path("projects/<slug:project>/team/<int:pk>/set-aside/", set_aside_page, name="set-aside"),
    path("projects/<slug:project>/team/<int:pk>/bring-back/", bring_back_page, name="bring-back"),
]
