from typing import Any, cast

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from core.forms import Form, failures_on
from evaluation.comparisons.selectors import run_names
from evaluation.trends.actions import LONGEST_NOTE, add_note, delete_note, open_trend
from evaluation.trends.plot import trend_plot
from evaluation.trends.selectors import USUAL_METRIC
from labelling.projects.access import ProjectRequest, lead_page, results_page
from labelling.projects.models import Project
from loading.named_sets.selectors import set_choices

POINTS_A_PAGE = 60


class TrendForm(Form):
    metric = forms.CharField(required=False, widget=forms.TextInput({"list": "metrics", "size": 10}))
    system = forms.ChoiceField(required=False)
    query_set = forms.ChoiceField(label="Queries", required=False)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, project: Project, given: dict[str, Any]) -> None:
        super().__init__({"metric": USUAL_METRIC, **given})
        systems = [("", "All"), *((name, name) for name in run_names(project))]
        for name, choices in (("system", systems), ("query_set", set_choices(project))):
            cast(forms.ChoiceField, self.fields[name]).choices = choices


class NoteForm(Form):
    text = forms.CharField(
        label="What happened",
        max_length=LONGEST_NOTE,
        widget=forms.TextInput({"placeholder": "New synonyms"}),
    )
    date = forms.DateField(
        label="When, if not today", required=False, widget=forms.DateInput({"type": "date"})
    )


@results_page
def trend(request: ProjectRequest, project: Project) -> HttpResponse:
    form, note_form = TrendForm(project, request.GET.dict()), NoteForm(request.POST or None)
    if note_form.is_valid():
        with failures_on(note_form):
            add_note(project=project, **note_form.cleaned_data)
            return redirect(request.get_full_path())
    context: dict[str, Any] = {"form": form, "note_form": note_form}
    if form.is_valid():
        with failures_on(form):
            system = form.cleaned_data.pop("system")
            found = open_trend(project=project, systems=[system] if system else [], **form.cleaned_data)
            page = Paginator(found.points[::-1], POINTS_A_PAGE).get_page(request.GET.get("page"))
            context |= {"trend": found, "plot": trend_plot(found), "page": page}
    return render(request, "evaluation/trends/trend.html", context)


@lead_page
@require_POST
def remove_note(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    delete_note(project=project, number=get_object_or_404(project.trend_notes, pk=pk).pk)
    messages.success(request, "Deleted the note.")
    return redirect("trend", project.slug)


urlpatterns = [
    path("projects/<slug:project>/trend/", trend, name="trend"),
    path("projects/<slug:project>/trend/notes/<int:pk>/delete/", remove_note, name="trend-note-delete"),
]
