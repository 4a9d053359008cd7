from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path

from core.forms import Form
from labelling.pool.search import (
    CURSOR,
    LABELS,
    MAX_SEARCH,
    MAX_WORDS,
    PARTS,
    UNRANKED,
    Filters,
    SearchResult,
    search_pool,
)
from labelling.pool.selectors import pair_details
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project

ROWS = 50


def _number_choice(label: str, anything: str, choices: Any) -> forms.Field:
    return forms.TypedChoiceField(
        label=label, choices=[("", anything), *choices], coerce=int, empty_value=None, required=False
    )


class FilterForm(Form):
    search = forms.CharField(
        label="Query, or an id", required=False, max_length=MAX_SEARCH, widget=forms.SearchInput
    )
    words = forms.CharField(
        label="Words in the document", required=False, max_length=MAX_WORDS, widget=forms.SearchInput
    )
    top = forms.IntegerField(label="Best rank up to", required=False, min_value=1, max_value=UNRANKED)
    part = forms.ChoiceField(choices={"": "Any"} | PARTS, required=False)
    labels = forms.ChoiceField(choices={"": "Any or none"} | LABELS, required=False)
    cursor = forms.RegexField(CURSOR, required=False, widget=forms.HiddenInput)
    # How many rows this page still lacks, when it goes on searching by itself.
    wanted = forms.IntegerField(required=False, min_value=1, max_value=ROWS, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict, project: Project) -> None:
        super().__init__(data)
        names = [(grade, f"{grade} {name}") for grade, name in enumerate(project.rubric.grade_names)]
        self.fields["grade"] = _number_choice("Grade", "Any", names)
        self.fields["member"] = _number_choice(
            "By", "Anyone", [(m.pk, str(m)) for m in project.members.listed()]
        )


@lead_page
def pool(request: ProjectRequest, project: Project) -> HttpResponse:
    form, found, wanted = FilterForm(request.GET, project), SearchResult([], None), ROWS
    if form.is_valid():
        submitted = dict(form.cleaned_data)
        cursor, wanted = submitted.pop("cursor"), submitted.pop("wanted") or ROWS
        found = search_pool(project, Filters(**submitted), cursor=cursor, limit=wanted)
    context = {
        "form": form,
        "details": pair_details(project, found.pair_ids),
        "cursor": found.cursor,
        "lacking": wanted - len(found.pair_ids),
        "none_found": wanted == ROWS and not found.pair_ids,
        "has_pairs": project.pairs.exists(),
    }
    return render(request, f"labelling/pool/{'rows' if request.htmx else 'page'}.html", context)


urlpatterns = [
    path("projects/<slug:project>/pool/", pool, name="pool"),
]
