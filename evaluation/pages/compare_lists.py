from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from core.errors import BadInput
from evaluation.actions.preferences import prefer, undo_preference
from evaluation.models.preference import CHOICES
from evaluation.selectors.preferences import asked_of, blind, next_matchup, waiting_for
from labelling.access import ProjectRequest, member_page
from labelling.models.project import Project


class ListsForm(forms.Form):
    lists = forms.IntegerField()


class ChoiceForm(ListsForm):
    choice = forms.ChoiceField(choices=[(choice, choice) for choice in CHOICES])


@never_cache
@member_page
def compare_lists(request: ProjectRequest, project: Project) -> HttpResponse:
    member, here = request.member, reverse("compare-lists", args=[project.slug])
    if "undo" in request.POST:
        return redirect(f"{here}?lists={undo_preference(member=member).pk}")
    if request.method == "POST":
        if not (form := ChoiceForm(request.POST)).is_valid():
            raise BadInput("Choose one of the lists, or a tie.")
        prefer(member=member, **form.cleaned_data)
        return redirect(here)
    waiting, again = waiting_for(member), ListsForm(request.GET)
    undone = waiting.filter(pk=again.cleaned_data["lists"]).first() if again.is_valid() else None
    matchup, total = undone or next_matchup(member), asked_of(member).count()
    context = {"lists": matchup and blind(member, matchup), "total": total, "done": total - waiting.count()}
    return render(request, "evaluation/sides/compare.html", context)


urlpatterns = [path("projects/<slug:project>/compare/", compare_lists, name="compare-lists")]
