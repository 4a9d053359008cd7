from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.errors import BadInput
from labelling.access import ProjectRequest, lead_page
from labelling.actions.accounts import reset_member_link
from labelling.actions.members import MAX_NAME, change_role, invite, remove_member
from labelling.models.member import Role
from labelling.models.project import Project
from labelling.pages.forms import Form, failures_on
from labelling.selectors.members import account_status, members_of


class InviteForm(Form):
    name = forms.CharField(max_length=MAX_NAME, widget=forms.TextInput({"autocomplete": "off"}))
    role = forms.ChoiceField(choices=Role.choices)


def _page(request: ProjectRequest, project: Project, form: InviteForm, **made: Any) -> HttpResponse:
    rows = [(member, account_status(member)) for member in members_of(project)]
    if made:
        made["link"] = request.build_absolute_uri(made["link"])
        made["is_local"] = urlsplit(made["link"]).hostname in ("localhost", "127.0.0.1", "::1")
    return render(request, "labelling/accounts/members.html", {"form": form, "rows": rows, **made})


@lead_page
@never_cache
def members(request: ProjectRequest, project: Project) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with failures_on(form):
            link = invite(project=project, by=request.member, **form.cleaned_data)
            return _page(request, project, InviteForm(), link=link, invited=form.cleaned_data["name"])
    if request.POST.get("reset", "").isdecimal():
        form = InviteForm()
        member = get_object_or_404(project.members, pk=request.POST["reset"][:20])
        return _page(
            request, project, form, link=reset_member_link(member=member, by=request.member), reset=member
        )
    return _page(request, project, form)


@lead_page
@require_POST
def change_member(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.members, pk=pk)
    if "remove" in request.POST:
        remove_member(member=member, by=request.member)
        messages.success(
            request, f"{member} is removed. Their labels still count, and a new invite lets them back in."
        )
    elif (role := request.POST.get("role", "")) in Role.values:
        change_role(member=member, role=role, by=request.member)
        messages.success(request, f"{member} is now {'a lead' if member.is_lead else 'an annotator'}.")
    else:
        raise BadInput("A role is annotator or lead.")
    return redirect("members", project.slug)


urlpatterns = [
    path("projects/<slug:project>/members/", members, name="members"),
    path("projects/<slug:project>/members/<int:pk>/", change_member, name="member-change"),
]
