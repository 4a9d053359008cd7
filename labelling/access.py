"""The permission check that decides who may open a project, for both pages and API."""

from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django_htmx.middleware import HtmxDetails

from labelling.models.member import Member, Role
from labelling.models.project import Project

Page = Callable[..., HttpResponseBase]
ACTIVE_MEMBERS = Member.objects.filter(removed_at=None).select_related("project")


class UserRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


class ProjectRequest(UserRequest):
    member: Member


def require_member(user: User, slug: str, *, lead: bool) -> Member:
    """Returns the user's membership of the project. Anyone outside the project gets a 404."""
    member = next(iter(ACTIVE_MEMBERS.filter(project__slug=slug, user=user.pk)), None)
    if user.is_superuser and not (member and member.is_lead):
        project = Project.objects.filter(slug=slug).first()
        member = make_lead(user, project) if project else None
    if member is None:
        raise Http404("There is no such project.")
    if lead and not member.is_lead:
        raise PermissionDenied("Only a lead of this project may do that.")
    return member


def make_lead(user: User, project: Project) -> Member:
    # A rater known from a file may have the same name, and be someone else.
    taken = set(project.members.values_list("name", flat=True))
    names = (user.username if n == 1 else f"{user.username[:140]} {n}" for n in count(1))
    lead = {"role": Role.LEAD, "removed_at": None}
    name = next(name for name in names if name not in taken)
    return Member.objects.update_or_create(
        project=project, user=user, defaults=lead, create_defaults={**lead, "name": name}
    )[0]


def _project_page(view: Page, *, lead: bool) -> Page:
    @wraps(view)
    def page(request: ProjectRequest, project: str, **arguments: Any) -> HttpResponseBase:
        request.member = require_member(request.user, project, lead=lead)
        return view(request, request.member.project, **arguments)

    return login_required(page)


def member_page(view: Page) -> Page:
    """Opens a view to the project's members.

    It gets the project in place of its slug, and `request.member`.
    """
    return _project_page(view, lead=False)


def lead_page(view: Page) -> Page:
    return _project_page(view, lead=True)
