from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.errors import BadInput, Refused
from core.forms import Form, failures_on
from labelling.accounts.actions import reset_member_link
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from labelling.team.actions import MAX_NAME, change_role, invite, remove_member
from labelling.team.models import Role
from labelling.team.selectors import account_status, members_of, team_quality

BAR_STEP, BAR_HEIGHT = 18, 28


class InviteForm(Form):
    name = forms.CharField(max_length=MAX_NAME, widget=forms.TextInput({"autocomplete": "off"}))
    role = forms.ChoiceField(choices=Role.choices)


def _page(request: ProjectRequest, project: Project, form: InviteForm, **made: Any) -> HttpResponse:
    rows = [(member, account_status(member)) for member in members_of(project)]
    if made:
        made["link"] = request.build_absolute_uri(made["link"])
        made["is_local"] = urlsplit(made["link"]).hostname in ("localhost", "127.0.0.1", "::1")
    context = {"form": form, "rows": rows, "roles": Role.values, **made}
    return render(request, "labelling/team/members.html", context)


@lead_page
@never_cache
def members(request: ProjectRequest, project: Project) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with failures_on(form):
            same_person, name = "same_person" in request.POST, form.cleaned_data["name"]
            if (
                not same_person
                and project.members.filter(name=name, user=None, labels__isnull=False).exists()
            ):
                raise Refused(
                    f"{name} has labels here, and whoever joins under that name takes them over. For someone "
                    "else, use another name. For the same person, use Invite in their row."
                )
            link = invite(project=project, by=request.member, same_person=same_person, **form.cleaned_data)
            return _page(request, project, InviteForm(), link=link, invited=name)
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
        messages.success(request, f"{member} is now {Role(role).with_article}.")
    else:
        raise BadInput("A role is annotator, lead or viewer.")
    return redirect("members", project.slug)


def _bars(counts: list[int]) -> list[dict[str, int]]:
    heights = [max(1, round(BAR_HEIGHT * count / max(*counts, 1))) for count in counts]
    return [
        {"x": BAR_STEP * grade, "y": BAR_HEIGHT - height, "height": height, "count": count}
        for grade, (count, height) in enumerate(zip(counts, heights, strict=True))
    ]


@lead_page
def team(request: ProjectRequest, project: Project) -> HttpResponse:

    quality = team_quality(project)
    rows = [(annotator, _bars(annotator.grades)) for annotator in quality.annotators]
    context = {"team": quality, "rows": rows, "width": BAR_STEP * len(project.rubric.grades)}
    return render(request, "labelling/team/team.html", context)


urlpatterns = [
    path("projects/<slug:project>/members/", members, name="members"),
    path("projects/<slug:project>/members/<int:pk>/", change_member, name="member-change"),
    path("projects/<slug:project>/team/", team, name="team"),
]
