from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from calibration.actions.label_pool import start_labelling
from calibration.pages.budget_forms import BudgetForm
from calibration.selectors.estimate import estimate_labelling
from calibration.selectors.judge_status import require_freeze, valid_freeze
from calibration.selectors.judges import judge_or_404
from calibration.selectors.pool_labels import failed_replies, job_key, withheld_labels
from core.errors import Refused
from jobs.models import ACTIVE, Job
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.pages.forms import failures_on


@lead_page
def judge_label(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest = judge_or_404(project, judge)
    posted = request.method == "POST"
    form = BudgetForm(request.POST if posted else None, initial={"concurrency": newest.backend.concurrency})
    if form.is_valid():
        with failures_on(form):
            return redirect("job", project.slug, start_labelling(judge=newest, **form.cleaned_data).pk)
    try:
        freeze = require_freeze(judge=newest)
    except Refused as refusal:
        context = {"judge": newest, "refusal": refusal}
        return render(request, "calibration/judges/label.html", context, status=409 if posted else 200)
    context = {
        "judge": newest,
        "form": form,
        "freeze": freeze,
        "estimate": estimate_labelling(newest),
        "failed": failed_replies(freeze).count(),
        "withheld": withheld_labels(freeze).count(),
        "job": Job.objects.filter(scope=project.slug, key=job_key(freeze), state__in=ACTIVE).first(),
    }
    return render(request, "calibration/judges/label.html", context)


@lead_page
def failed_pairs(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest = judge_or_404(project, judge)
    freeze = valid_freeze(newest)
    page = Paginator(failed_replies(freeze), 100).get_page(request.GET.get("page"))
    return render(request, "calibration/judges/failed.html", {"judge": newest, "page": page})


urlpatterns = [
    path("projects/<slug:project>/judges/<str:judge>/label/", judge_label, name="judge-label"),
    path("projects/<slug:project>/judges/<str:judge>/failed/", failed_pairs, name="judge-failed"),
]
