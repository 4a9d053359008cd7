from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from calibration.selectors.judge_labels import readable_labels
from calibration.selectors.judges import judge_or_404
from labelling.access import ProjectRequest, lead_page
from labelling.display import shown_fields
from labelling.models.project import Project
from labelling.pages.forms import Form
from labelling.rubric_text import HIGHEST_GRADE

PAGE_SIZE = 50


class PlaceForm(Form):
    grade = forms.IntegerField(min_value=0, max_value=HIGHEST_GRADE, required=False)
    after = forms.IntegerField(min_value=0, max_value=2**62, required=False)


@lead_page
def judge_labels(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest, form = judge_or_404(project, judge), PlaceForm(request.GET)
    place = form.cleaned_data if form.is_valid() else {}
    labels = list(
        readable_labels(newest, place.get("grade")).filter(pair__gt=place.get("after") or 0)[: PAGE_SIZE + 1]
    )
    context = {
        "judge": newest,
        "grade": place.get("grade"),
        "grade_names": project.rubric.grade_names,
        "rows": [
            (label, shown_fields(project.shown_fields, label.pair.document.fields))
            for label in labels[:PAGE_SIZE]
        ],
        "after": labels[-2].pair_id if len(labels) > PAGE_SIZE else None,
    }
    return render(request, "calibration/judges/labels.html", context)


urlpatterns = [path("projects/<slug:project>/judges/<str:judge>/labels/", judge_labels, name="judge-labels")]
