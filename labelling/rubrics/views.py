from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from core.errors import BadInput
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from labelling.rubrics.actions import KEEPS_WORK, NEW_MEANING, EditedMeanwhile, save_rubric
from labelling.rubrics.forms import RubricForm
from labelling.rubrics.models import Rubric
from labelling.rubrics.selectors import (
    draft_examples,
    edit_costs,
    meaning_for,
    rubric_digest,
    text_of,
    with_examples,
)
from labelling.rubrics.text import check_rubric


@lead_page
def edit_rubric(request: ProjectRequest, project: Project) -> HttpResponse:
    current, draft = project.rubric, list(draft_examples(project))
    hidden = {"based_on": rubric_digest(current), "included_examples": " ".join(str(e.pk) for e in draft)}
    saved = asdict(with_examples(text_of(current), draft)) | hidden
    form = RubricForm(request.POST or None, text=saved)
    previewing = request.htmx and "change_scale" not in request.POST
    if not previewing and (chosen := form.chosen_scale() or request.GET.get("scale")):
        form = form.on_scale(chosen, saved)
    is_valid, overtaken, going_back = form.is_valid(), False, False
    if previewing:
        return render(request, "labelling/rubrics/text.html", {"rubric": form.typed()})
    if is_valid:
        try:
            going_back = "go_back" not in request.POST and _goes_back_unawares(project, form)
            if not going_back:
                messages.success(request, _save(request, project, form))
                return redirect("rubric", project.slug)
        except BadInput as error:
            form.add_error(None, str(error))
        except EditedMeanwhile:
            current, overtaken = project.rubric, True
            form.data = {**request.POST.dict(), "based_on": rubric_digest(current)}
    context = {
        "form": form,
        "current": current,
        "overtaken": overtaken,
        "going_back": going_back,
        "costs": edit_costs(project),
        "draft": draft,
        "scale_changes": len(form.scale) != len(current.grades),
        "keeps_work": KEEPS_WORK,
        "new_meaning": NEW_MEANING,
        "versions": project.rubrics.order_by("-version").only("project", "version", "created_at"),
    }
    return render(request, "labelling/rubrics/edit.html", context)


def _goes_back_unawares(project: Project, form: RubricForm) -> bool:
    """Whether the lead was told that the labels stay, but the words are those of an earlier meaning."""
    current, text = project.rubric, check_rubric(form.typed())
    if form.cleaned_data["relabel"] or len(text.grades) != len(current.grades):
        return False
    return meaning_for(project, text, relabel=False) != current.meaning and edit_costs(project).labels > 0


def _save(request: ProjectRequest, project: Project, form: RubricForm) -> str:
    submitted = form.cleaned_data
    return save_rubric(
        project=project,
        text=check_rubric(form.typed()),
        based_on=submitted["based_on"],
        included_examples={int(pk) for pk in submitted["included_examples"].split()},
        relabel=submitted["relabel"],
        by=request.member,
    ).summary


@lead_page
def rubric_version(request: ProjectRequest, project: Project, version: int) -> HttpResponse:
    rubric = get_object_or_404(Rubric, project=project, version=version)
    before = project.rubrics.filter(version=version - 1).first()
    return render(
        request,
        "labelling/rubrics/version.html",
        {"shown": filter(None, [before, rubric]), "version": version},
    )


urlpatterns = [
    path("projects/<slug:project>/rubric/", edit_rubric, name="rubric"),
    path("projects/<slug:project>/rubric/<int:version>/", rubric_version, name="rubric-version"),
]
