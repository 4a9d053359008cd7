from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labelling.actions.delete_project import delete_project
from labelling.actions.projects import MAX_SLUG, create_project
from labelling.actions.settings import MAX_TITLE
from labelling.api.base import LeadView, valid_data
from labelling.models.project import Project
from labelling.rubric_text import SCALES, USUAL_SCALE, starter_rubric
from labelling.selectors.projects import may_create_projects, projects_of


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "title", "pool_depth", "pool_size", "created_at"]


class NewProjectSerializer(serializers.Serializer[Any]):
    slug = serializers.SlugField(max_length=MAX_SLUG)
    title = serializers.CharField(max_length=MAX_TITLE, default="")
    scale = serializers.ChoiceField(list(SCALES), default=USUAL_SCALE)


class ProjectsView(generics.ListAPIView[Project]):
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        projects = projects_of(cast(User, self.request.user))
        only = getattr(self.request.auth, "project_id", None)
        return projects.filter(pk=only) if only else projects

    @extend_schema(
        summary="Create a project", request=NewProjectSerializer, responses={201: ProjectSerializer}
    )
    def post(self, request: Request) -> Response:
        user = cast(User, request.user)
        if getattr(request.auth, "project_id", None) or not may_create_projects(user):
            raise exceptions.PermissionDenied("This takes the account token of a lead or the operator.")
        submitted = valid_data(NewProjectSerializer, request)
        project = create_project(rubric=starter_rubric(submitted.pop("scale")), lead=user, **submitted)
        return Response(ProjectSerializer(project).data, status=201)


class DeletionSerializer(serializers.Serializer[Any]):
    confirm = serializers.CharField(help_text="The project's slug again.")


class DeletionView(LeadView):
    @extend_schema(summary="Delete the project for good", request=DeletionSerializer, responses={204: None})
    def post(self, request: Request, project: str) -> Response:
        delete_project(project=self.project, **self.valid(DeletionSerializer))
        return Response(status=204)


urlpatterns = [
    path("projects/", ProjectsView.as_view(), name="api-projects"),
    path("projects/<slug:project>/delete/", DeletionView.as_view(), name="api-project-delete"),
]
