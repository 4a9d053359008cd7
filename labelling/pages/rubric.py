from dataclasses import asdict, replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from core.errors import BadInput
from labelling.access import ProjectRequest, lead_page
from labelling.actions.rubrics import NEW_SCALE, NEW_VERSION, EditedMeanwhile, save_rubric
from labelling.models.project import Project
from labelling.models.rubric import Rubric
from labelling.pages.rubric_form import RubricForm
from labelling.rubric_text import SCALES, check_rubric, starter_rubric
from labelling.selectors.rubrics import draft_examples, is_in_use, rubric_digest, text_of, with_examples


@lead_page
def edit_rubric(request: ProjectRequest, project: Project) -> HttpResponse:
    current, draft = project.rubric, list(draft_examples(project))
    own_scale = next(name for name, grades in SCALES.items() if grades == len(current.grades))
    # The form carries its scale, in case another lead changes the project's meanwhile.
    asked = request.POST.get("scale") or request.GET.get("scale", "")
    scale = asked if asked in SCALES else own_scale
    if scale == own_scale:
        text = with_examples(text_of(current), draft)
    else:
        text = replace(starter_rubric(scale), instructions=current.instructions)
    hidden = {"based_on": rubric_digest(current), "included_examples": " ".join(str(e.pk) for e in draft)}
    form = RubricForm(request.POST or None, grades=SCALES[scale], text=asdict(text) | hidden)
    is_valid, overtaken = form.is_valid(), False
    if request.htmx:
        return render(request, "labelling/rubric/text.html", {"rubric": form.typed()})
    if is_valid:
        try:
            messages.success(request, _save(project, form))
            return redirect("rubric", project.slug)
        except BadInput as error:
            form.add_error(None, str(error))
        except EditedMeanwhile:
            current, overtaken = project.rubric, True
            form.data = {**request.POST.dict(), "based_on": rubric_digest(current), "keep_current": "on"}
    context = {
        "form": form,
        "current": current,
        "overtaken": overtaken,
        "in_use": is_in_use(current),
        "draft": draft,
        "scale": scale,
        "own_scale": own_scale,
        "scales": {"binary": "Relevant or not", "0-3": "Grades 0–3", "0-5": "Grades 0–5"},
        "new_version": NEW_VERSION,
        "new_scale": NEW_SCALE,
        "versions": project.rubrics.order_by("-version").only("project", "version", "created_at"),
    }
    return render(request, "labelling/rubric/edit.html", context)


def _save(project: Project, form: RubricForm) -> str:
    submitted = form.cleaned_data
    return save_rubric(
        project=project,
        text=check_rubric(form.typed()),
        based_on=submitted["based_on"],
        included_examples={int(pk) for pk in submitted["included_examples"].split()},
        keep_current=submitted["keep_current"],
    ).summary


@lead_page
def rubric_version(request: ProjectRequest, project: Project, version: int) -> HttpResponse:
    rubric = get_object_or_404(Rubric, project=project, version=version)
    before = project.rubrics.filter(version=version - 1).first()
    return render(
        request,
        "labelling/rubric/version.html",
        {"shown": filter(None, [before, rubric]), "version": version},
    )


urlpatterns = [
    path("projects/<slug:project>/rubric/", edit_rubric, name="rubric"),
    path("projects/<slug:project>/rubric/<int:version>/", rubric_version, name="rubric-version"),
]
