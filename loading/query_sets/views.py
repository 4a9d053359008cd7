from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from calibration.endpoints.forms import endpoint_field, offer_endpoints
from calibration.endpoints.selectors import open_endpoints
from calibration.judges.forms import BudgetForm
from core.forms import Form, failures_on, valid_or_bad_input
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from llm.spec import LONGEST_SPEC
from loading.query_sets import synthetic
from loading.query_sets.models import InteractionLog
from loading.query_sets.removal import remove_queries
from loading.uploads.files import keep_upload
from loading.uploads.models import INTERACTION_LOG, QUERY_LOG

QUERIES_A_PAGE = 200


class SampleForm(Form):
    prefix = "log"
    file = forms.FileField(
        label="Query log", help_text="A row for each search, or each query with its count."
    )


class SyntheticForm(BudgetForm):
    prefix = "synthetic"
    endpoint = endpoint_field()
    model = forms.CharField(
        max_length=LONGEST_SPEC, help_text="Such as gpt-4o-mini. Options follow commas, as for a judge."
    )
    size = forms.IntegerField(label="Queries", initial=synthetic.USUAL_SIZE)
    seed = forms.IntegerField(initial=0)


class InteractionsForm(Form):
    prefix = "interactions"
    file = forms.FileField(
        label="Log of interactions", help_text="A query, a document, a kind and a time in each row."
    )


def _sample(request: ProjectRequest, project: Project, given: dict[str, Any]) -> HttpResponse:
    upload = keep_upload(project=project, kind=QUERY_LOG, files=[given["file"]])
    return redirect("upload-preview", project.slug, upload.pk)


def _synthesise(request: ProjectRequest, project: Project, given: dict[str, Any]) -> HttpResponse:
    spec = f"openai={given.pop('model')},endpoint={given.pop('endpoint')}"
    job = synthetic.start_synthesis(project=project, spec=spec, operator=False, by=request.member, **given)
    return redirect("job", project.slug, job.pk)


def _cross_check(request: ProjectRequest, project: Project, given: dict[str, Any]) -> HttpResponse:
    upload = keep_upload(project=project, kind=INTERACTION_LOG, files=[given["file"]])
    return redirect("upload-preview", project.slug, upload.pk)


FORMS: dict[type[Form], Callable[[ProjectRequest, Project, dict[str, Any]], HttpResponse]] = {
    SampleForm: _sample,
    SyntheticForm: _synthesise,
    InteractionsForm: _cross_check,
}


@lead_page
def query_sets(request: ProjectRequest, project: Project) -> HttpResponse:
    context: dict[str, Any] = {}
    for kind, act in FORMS.items():
        sent = request.POST.get("form") == kind.prefix
        context[f"{kind.prefix}_form"] = form = kind(request.POST, request.FILES) if sent else kind()
        if kind is SyntheticForm:
            offer_endpoints(form, project)
        if form.is_valid():
            with failures_on(form):
                return act(request, project, dict(form.cleaned_data))
    context["records"] = project.query_sets.defer("queries").order_by("-pk")[:50]
    context["log"] = InteractionLog.objects.filter(project=project).first()
    context["has_endpoints"] = open_endpoints(project).exists()
    return render(request, "loading/query_sets/query_sets.html", context)


@lead_page
def query_set(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    record = get_object_or_404(project.query_sets, pk=pk)
    page = Paginator(record.queries, 200).get_page(request.GET.get("page"))
    return render(request, "loading/query_sets/query_set.html", {"record": record, "page": page})


@lead_page
def queries(request: ProjectRequest, project: Project) -> HttpResponse:
    search = request.GET.get("search", "").replace("\0", "").strip()
    found = project.queries.exclude(text="").filter(Q(text__icontains=search) | Q(key=search))
    page = Paginator(found.order_by("key"), QUERIES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "loading/query_sets/queries.html", {"page": page, "search": search})


class RemovalForm(Form):
    query_set = forms.IntegerField(required=False, widget=forms.HiddenInput)


@lead_page
@require_POST
def remove(request: ProjectRequest, project: Project) -> HttpResponse:
    """Shows what removing the chosen queries would do and, once that is confirmed, removes them."""
    chosen = {"ids": request.POST.getlist("ids"), **valid_or_bad_input(RemovalForm(request.POST))}
    removed = remove_queries(project=project, dry_run="sure" not in request.POST, by=request.member, **chosen)
    if removed.dry_run:
        return render(request, "loading/query_sets/remove.html", {"removed": removed, **chosen})
    messages.success(request, " ".join([removed.summary, *removed.notes]))
    return redirect("changes", project.slug)


urlpatterns = [
    path("projects/<slug:project>/data/queries/", queries, name="queries"),
    path("projects/<slug:project>/data/queries/remove/", remove, name="queries-remove"),
    path("projects/<slug:project>/query-sets/", query_sets, name="query-sets"),
    path("projects/<slug:project>/query-sets/<int:pk>/", query_set, name="query-set"),
]
