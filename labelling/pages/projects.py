from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify

from labelling.access import ProjectRequest, UserRequest, lead_page
from labelling.actions.delete_project import delete_project
from labelling.actions.projects import create_project
from labelling.actions.settings import MAX_TITLE
from labelling.models.project import Project
from labelling.pages.forms import Form, failures_on
from labelling.rubric_text import USUAL_SCALE, starter_rubric
from labelling.selectors.projects import may_create_projects


class ProjectForm(Form):
    title = forms.CharField(label="Name", max_length=MAX_TITLE, widget=forms.TextInput({"autofocus": True}))
    scale = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=USUAL_SCALE,
        choices={
            "0-3": "Four grades, 0–3 (suits most teams)",
            "binary": "Relevant or not",
            "0-5": "Six grades, 0–5",
        },
        help_text="You start with a ready rubric for this scale, and can edit it.",
    )


class DeletionForm(Form):
    confirm = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}))


@login_required
def project_new(request: UserRequest) -> HttpResponse:
    if not may_create_projects(request.user):
        raise PermissionDenied("Only the operator and leads may create projects.")
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        title, scale = form.cleaned_data["title"], form.cleaned_data["scale"]
        # A title in a non-Latin script gives an empty slug.
        slug = slugify(title)[:60] or f"project-{title.encode().hex()[:16]}"
        with failures_on(form):
            project = create_project(slug=slug, title=title, rubric=starter_rubric(scale), lead=request.user)
            return redirect("project", project.slug)
    return render(request, "labelling/project_new.html", {"form": form})


@lead_page
def project_delete(request: ProjectRequest, project: Project) -> HttpResponse:
    form = DeletionForm(request.POST or None)
    form.fields["confirm"].label = f"Type “{project.slug}” to confirm"
    if form.is_valid():
        with failures_on(form):
            delete_project(project=project, **form.cleaned_data)
            messages.success(request, f"Deleted {project}.")
            return redirect("projects")
    return render(request, "labelling/settings/delete.html", {"form": form})


urlpatterns = [
    path("projects/<slug:project>/settings/delete/", project_delete, name="project-delete"),
    path("new-project/", project_new, name="project-new"),
]
