from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from core.forms import Form, failures_on
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from loading.named_sets.actions import delete_query_set, keep_query_set, kept_sentence


class NamedSetForm(Form):
    name = forms.CharField(help_text="Letters, digits, - and _, such as spring-top-200.")
    tag = forms.CharField(label="Only with this tag", required=False)
    queries = forms.CharField(
        label="Only these queries",
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One on each line, by its id or its text.",
    )

    def clean_queries(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["queries"].splitlines() if line.strip()]


@lead_page
def named_sets(request: ProjectRequest, project: Project) -> HttpResponse:
    form = NamedSetForm(request.POST or None)
    if form.is_valid():
        with failures_on(form):
            messages.success(request, kept_sentence(keep_query_set(project=project, **form.cleaned_data)))
            return redirect("named-sets", project.slug)
    context = {"form": form, "sets": project.named_sets.all()}
    return render(request, "loading/named_sets/named_sets.html", context)


@lead_page
@require_POST
def delete(request: ProjectRequest, project: Project, name: str) -> HttpResponse:
    get_object_or_404(project.named_sets, name=name)
    messages.success(request, delete_query_set(project=project, name=name))
    return redirect("named-sets", project.slug)


urlpatterns = [
    path("projects/<slug:project>/named-sets/", named_sets, name="named-sets"),
    path("projects/<slug:project>/named-sets/<slug:name>/delete/", delete, name="named-set-delete"),
]
