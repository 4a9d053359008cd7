from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from core.errors import Stopped
from core.forms import valid_or_bad_input
from core.wording import dollars
from jobs.actions import CONTROLS
from jobs.models import Job, State
from jobs.progress import figures
from jobs.spending import final_cost, limits_of, needs_new_budget, spending_figures
from labelling.project_jobs.forms import LimitsForm
from labelling.project_jobs.selectors import project_spend
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project

JUST_ENDED = timedelta(seconds=5)


@lead_page
def job_list(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(Job.objects.filter(scope=project.slug), 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [(job, spending_figures(job).get("Spend", "")) for job in page],
        "live": any(job.active for job in page),
        "spend": (spend := project_spend(project)) and dollars(spend),
    }
    return render(request, "labelling/project_jobs/jobs.html", context)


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
            messages.success(request, f"{job.result['summary']} {final_cost(job)}".strip())
        elif cost := final_cost(job):
            messages.info(request, f"{job.title}: {cost}")
        return HttpResponseClientRedirect(job.done_url) if request.htmx else redirect(job.done_url)
    context = {
        "job": job,
        "figures": figures(job).items(),
        "new_budget": LimitsForm(initial=limits_of(job)) if needs_new_budget(job) else None,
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
    job = get_object_or_404(Job, scope=project.slug, pk=pk)
    try:
        CONTROLS[verb](job=job, **(valid_or_bad_input(LimitsForm(request.POST)) if verb == "resume" else {}))
    except Stopped as spent:
        messages.error(request, str(spent))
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
