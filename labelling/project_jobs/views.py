from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from jobs.actions import CONTROLS
from jobs.models import Job, State
from jobs.progress import figures
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project

JUST_ENDED = timedelta(seconds=5)


@lead_page
def job_list(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(Job.objects.filter(scope=project.slug), 50).get_page(request.GET.get("page"))
    return render(
        request, "labelling/project_jobs/jobs.html", {"page": page, "live": any(job.active for job in page)}
    )


@lead_page
def job_page(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, scope=project.slug, pk=pk)
    # Someone who waited for the job goes on to its result. Someone who looks it up later stays here.
    # The page stops polling first, or each poll would start a slow result page loading anew.
    has_result, same_state = job.state == State.DONE and job.done_url, request.GET.get("state") == job.state
    waited = same_state if request.htmx else job.created > timezone.now() - JUST_ENDED
    if has_result and waited:
        # A verdict is the headline of the page that follows, and may be no success.
        if job.result.get("summary") and "verdict" not in job.result:
            messages.success(request, job.result["summary"])
        return HttpResponseClientRedirect(job.done_url) if request.htmx else redirect(job.done_url)
    context = {
        "job": job,
        "figures": figures(job).items(),
        "same_state": same_state,
        "leaving": has_result and request.htmx,
    }
    return render(
        request,
        "labelling/project_jobs/job_update.html" if request.htmx else "labelling/project_jobs/job.html",
        context,
    )


@require_POST
@lead_page
def job_control(request: ProjectRequest, project: Project, pk: int, verb: str) -> HttpResponse:
    CONTROLS[verb](job=get_object_or_404(Job, scope=project.slug, pk=pk))
    return redirect("job", project.slug, pk)


urlpatterns = [
    path("projects/<slug:project>/jobs/", job_list, name="jobs"),
    path("projects/<slug:project>/jobs/<int:pk>/", job_page, name="job"),
    *(
        path(
            f"projects/<slug:project>/jobs/<int:pk>/{verb}/", job_control, {"verb": verb}, name=f"job-{verb}"
        )
        for verb in CONTROLS
    ),
]
