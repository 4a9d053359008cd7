from typing import Any, cast

from django.contrib.auth.models import User
from django.http import Http404
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from labelling.access import require_member
from labelling.models.member import Member
from labelling.models.project import Project


# A route under `projects/<slug:project>/`. Handlers still get the slug, as the keyword `project`.
# As a docstring, this would be published as the description of every such route.
class MemberView(GenericAPIView[Any]):
    leads_only = False
    member: Member
    project: Project

    def initial(self, request: Request, *arguments: Any, **options: Any) -> None:
        super().initial(request, *arguments, **options)
        self.member = require_member(cast(User, request.user), options["project"], lead=self.leads_only)
        self.project = self.member.project
        if getattr(request.auth, "project_id", None) not in (None, self.project.pk):
            raise Http404("There is no such project.")

    def valid(self, serializer: type[BaseSerializer[Any]]) -> dict[str, Any]:
        return valid_data(serializer, self.request)


class LeadView(MemberView):
    leads_only = True


def is_operator(request: Request) -> bool:
    """Returns whether the request has the operator's powers. A token for one project never has them."""
    return getattr(request.user, "is_superuser", False) and not getattr(request.auth, "project_id", None)


def valid_data(serializer: type[BaseSerializer[Any]], request: Request) -> dict[str, Any]:
    bound = serializer(data=request.query_params if request.method == "GET" else request.data)
    bound.is_valid(raise_exception=True)
    return dict(bound.validated_data)
