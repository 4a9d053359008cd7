from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from core.fields import MAX_INTEGER
from core.forms import Form, valid_or_bad_input
from core.http import MAX_ID
from labelling.annotating.actions import MAX_COMMENT, revisit_skipped, submit_label
from labelling.annotating.models import Label, Origin
from labelling.annotating.selectors import outbox_owner
from labelling.corpus.display import shown_fields
from labelling.corpus.selectors import heading_of
from labelling.projects.access import ProjectRequest, member_page
from labelling.projects.models import Project

PAGE_SIZE = 50


@never_cache
@member_page
def label(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        revisit_skipped(member=request.member)
        return redirect("label", project.slug)
    context = {
        "rubric": project.rubric,
        "owner": outbox_owner(request.member),
        "queued": project.label_requests.exists(),
        "max_comment": MAX_COMMENT,
    }
    return render(request, "labelling/annotating/label.html", context)


class FilterForm(Form):
    before = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)
    grade = forms.IntegerField(min_value=-1, max_value=100, required=False)


class ChangeForm(Form):
    grade = forms.IntegerField(required=False)
    comment = forms.CharField(max_length=MAX_COMMENT, required=False)
    rubric_version = forms.IntegerField(min_value=1, max_value=MAX_INTEGER)
    revision = forms.IntegerField(min_value=0, required=False)


@member_page
def my_labels(request: ProjectRequest, project: Project) -> HttpResponse:
    wanted = valid_or_bad_input(FilterForm(request.GET))
    labels = Label.objects.standing().filter(member=request.member).order_by("-pk")
    if wanted["before"]:
        labels = labels.filter(pk__lt=wanted["before"])
    if wanted["grade"] is not None:
        labels = labels.filter(grade=wanted["grade"] if wanted["grade"] >= 0 else None)
    found = list(labels.prefetch_related("pair__query", "pair__document", "rubric")[: PAGE_SIZE + 1])
    context = {
        "rows": [(label, heading_of(project, label.pair)) for label in found[:PAGE_SIZE]],
        "older": found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None,
        "rubric": project.rubric,
        "owner": outbox_owner(request.member),
        **wanted,
    }
    return render(request, "labelling/annotating/my_labels.html", context)


@member_page
def my_label(request: ProjectRequest, project: Project, pair: int) -> HttpResponse:
    labels = request.member.labels.stored().filter(pair__pk=pair).select_related("rubric").order_by("-pk")
    if not (history := list(labels)):
        raise Http404("You have no label on this pair.")
    newest, rubric = history[0], project.rubric
    if request.method == "POST":
        change = valid_or_bad_input(ChangeForm(request.POST))
        submit_label(member=request.member, pair=newest.pair, origin=Origin.PAGE, **change)
        messages.success(request, "Your label is saved.")
        return redirect("my-labels", project.slug)
    context = {
        "label": newest,
        "pair": newest.pair,
        "history": history,
        "rubric": rubric,
        "chosen": labels.standing().values_list("grade", flat=True).first(),
        "fields": shown_fields(project.shown_fields, newest.pair.document.fields),
        "max_comment": MAX_COMMENT,
    }
    return render(request, "labelling/annotating/my_label.html", context)


urlpatterns = [
    path("projects/<slug:project>/label/", label, name="label"),
    path("projects/<slug:project>/my-labels/", my_labels, name="my-labels"),
    path("projects/<slug:project>/my-labels/<int:pair>/", my_label, name="my-label"),
]
