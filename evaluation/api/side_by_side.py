from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.actions.preferences import ask_people
from evaluation.api import side_by_side_serializers as shapes
from evaluation.models.side_by_side import SideBySide
from evaluation.selectors.side_by_side import comparison_of, matchups_of, verdicts_of
from labelling.api.base import LeadView, is_operator
from labelling.api.jobs import JobSerializer, NewestFirst
from llm.budget import LIMITS


class ProjectSideBySides(LeadView):
    serializer_class = shapes.SideBySideSerializer
    queryset = SideBySide.objects.none()

    def get_queryset(self) -> QuerySet[SideBySide]:
        return self.project.side_by_sides.all()

    def choices(self, given: dict[str, Any]) -> dict[str, Any]:
        chosen = {name: given[name] for name in ("judge", "k", "swap")}
        return {"twos": [[given["a"], given["b"]]], "operator": is_operator(self.request), **chosen}


def result_of(saved: SideBySide) -> Response:
    return Response(shapes.SideBySideResultSerializer({**saved.judging, **comparison_of(saved)}).data)


@extend_schema_view(get=extend_schema(summary="List the side-by-side results, newest first"))
class SideBySidesView(ProjectSideBySides, generics.ListAPIView[SideBySide]):
    pagination_class = NewestFirst

    @extend_schema(
        summary="Have a judge compare two systems' lists. The job's result holds the id of what it saved",
        request=shapes.NewSideBySideSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, project: str) -> Response:
        from evaluation.actions.side_by_side import start_side_by_side

        given = self.valid(shapes.NewSideBySideSerializer)
        limits = {name: given.get(name) for name in LIMITS}
        job = start_side_by_side(project=self.project, limits=limits, **self.choices(given))
        return Response(JobSerializer(job).data, status=202)


class PairwiseEstimateView(ProjectSideBySides):
    @extend_schema(
        summary="Estimate a side-by-side result's calls, tokens, cost and time",
        request=shapes.PairwiseChoicesSerializer,
        responses=shapes.PairwiseEstimateSerializer,
    )
    def post(self, request: Request, project: str) -> Response:
        from evaluation.actions.pairwise_plan import estimate_in_project

        choices = self.choices(self.valid(shapes.PairwiseChoicesSerializer))
        estimate = estimate_in_project(project=self.project, **choices)
        return Response(shapes.PairwiseEstimateSerializer(estimate).data)


class SideBySideView(ProjectSideBySides):
    @extend_schema(
        summary="Read the judge's and people's result", responses=shapes.SideBySideResultSerializer
    )
    def get(self, request: Request, project: str, pk: int) -> Response:
        return result_of(self.get_object())

    @extend_schema(
        summary="Ask people to judge the same lists, or stop asking",
        request=shapes.AskPeopleSerializer,
        responses=shapes.SideBySideResultSerializer,
    )
    def put(self, request: Request, project: str, pk: int) -> Response:
        saved = self.get_object()
        ask_people(side_by_side=saved, asking=self.valid(shapes.AskPeopleSerializer)["asks_people"])
        return result_of(saved)


class VerdictsView(ProjectSideBySides):
    @extend_schema(summary="List every verdict", responses=shapes.QueryVerdictSerializer(many=True))
    def get(self, request: Request, project: str, pk: int) -> Response:
        saved = self.get_object()
        return self.get_paginated_response(
            verdicts_of(saved, self.paginate_queryset(matchups_of(saved)) or [])
        )


ALL = "projects/<slug:project>/side-by-side/"
urlpatterns = [
    path(ALL, SideBySidesView.as_view(), name="api-side-by-sides"),
    path(f"{ALL}estimate/", PairwiseEstimateView.as_view(), name="api-side-by-side-estimate"),
    path(f"{ALL}<int:pk>/", SideBySideView.as_view(), name="api-side-by-side"),
    path(f"{ALL}<int:pk>/verdicts/", VerdictsView.as_view(), name="api-side-by-side-verdicts"),
]
