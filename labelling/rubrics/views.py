from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from core.errors import BadInput
from core.forms import Form
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from labelling.rubrics.actions import NEW_SCALE, NEW_VERSION, EditedMeanwhile, save_rubric
from labelling.rubrics.models import Rubric
from labelling.rubrics.selectors import draft_examples, is_in_use, rubric_digest, text_of, with_examples
from labelling.rubrics.text import MAX_TEXT, SCALES, check_rubric, starter_rubric

PARTS = ("name", "description", "example")


def _text_area(label: str, rows: int, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(
        label=label, required=False, max_length=MAX_TEXT, widget=widget, help_text=help_text
    )


class RubricForm(Form):
    instructions = _text_area("Instructions", 6, "People and judges read the same words.")
    based_on = forms.CharField(widget=forms.HiddenInput)
    included_examples = forms.RegexField(
        r"^[0-9]{1,18}( [0-9]{1,18})*$", required=False, widget=forms.HiddenInput
    )
    keep_current = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, *, grades: int, text: dict[str, Any]) -> None:
        """Builds the form from `text`: a rubric as a dict, with any initial values of the hidden fields."""
        parts = {f"{part}_{n}": grade[part] for n, grade in enumerate(text["grades"]) for part in PARTS}
        super().__init__(data, initial=text | parts)
        self.scale = range(grades)
        self.fields["relevant_from"] = forms.TypedChoiceField(
            label="Lowest grade that counts as relevant",
            help_text="For metrics that only ask whether a result is relevant, such as precision.",
            choices=[(n, n) for n in self.scale[1:]],
            coerce=int,
        )
        for n in self.scale:
            self.fields[f"name_{n}"] = forms.CharField(label="Name", widget=forms.TextInput({"dir": "auto"}))
            self.fields[f"description_{n}"] = _text_area("Description", 2)
            self.fields[f"example_{n}"] = _text_area("Examples", 3)

    def grade_fields(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{n}"] for part in PARTS] for n in self.scale]

    def typed(self) -> dict[str, Any]:
        """Returns the rubric as it was typed in the form, valid or not."""
        values = self.cleaned_data if self.is_bound else self.initial
        return {
            "instructions": values.get("instructions", ""),
            "relevant_from": values.get("relevant_from"),
            "grades": [{part: values.get(f"{part}_{n}", "") for part in PARTS} for n in self.scale],
        }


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
        return render(request, "labelling/rubrics/text.html", {"rubric": form.typed()})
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
    return render(request, "labelling/rubrics/edit.html", context)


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
        "labelling/rubrics/version.html",
        {"shown": filter(None, [before, rubric]), "version": version},
    )


urlpatterns = [
    path("projects/<slug:project>/rubric/", edit_rubric, name="rubric"),
    path("projects/<slug:project>/rubric/<int:version>/", rubric_version, name="rubric-version"),
]
