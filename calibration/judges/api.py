from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import generics, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from calibration.gate.status import valid_freeze, why_not_frozen
from calibration.judges.actions import MOST_PROMPT_CHARS, create_judge, remove_endpoint, save_endpoint
from calibration.judges.models import Endpoint, Judge
from calibration.judges.selectors import judge_or_404, newest_judges, versions_of
from core.fields import max_length_of
from core.http import valid_data
from labelling.projects.access import LeadView, is_operator
from llm.spec import LONGEST_SPEC


class JudgeSerializer(serializers.ModelSerializer[Judge]):
    spec = serializers.CharField(read_only=True)

    class Meta:
        model = Judge
        fields = ["name", "version", "kind", "spec", "prompt", "examples", "created_at"]
        read_only_fields = fields


@extend_schema_serializer(component_name="JudgeStanding")
class JudgeStatusSerializer(serializers.Serializer[Any]):
    judge = JudgeSerializer()
    freeze = serializers.IntegerField(allow_null=True)
    fingerprint = serializers.CharField(allow_null=True, help_text="The digest that the freeze holds.")
    why_not_frozen = serializers.CharField(allow_blank=True)


class NewJudgeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=max_length_of(Judge, "name"))
    spec = serializers.CharField(
        max_length=LONGEST_SPEC, help_text="`mock`, or `openai=MODEL,endpoint=NAME[,option=value…]`."
    )
    prompt = serializers.CharField(max_length=MOST_PROMPT_CHARS, required=False, allow_blank=True)


class JudgesView(LeadView, generics.ListAPIView[Judge]):
    """The newest version of each judge."""

    serializer_class = JudgeSerializer
    queryset = Judge.objects.none()

    def get_queryset(self) -> QuerySet[Judge]:
        return newest_judges(self.project)

    @extend_schema(
        summary="Add a judge, or edit it as a new version",
        request=NewJudgeSerializer,
        responses={201: JudgeSerializer},
    )
    def post(self, request: Request, project: str) -> Response:
        judge = create_judge(
            project=self.project, operator=is_operator(request), **self.valid(NewJudgeSerializer)
        )
        return Response(JudgeSerializer(judge).data, status=201)


class JudgeView(LeadView):
    @extend_schema(summary="Read a judge, and whether it is frozen", responses=JudgeStatusSerializer)
    def get(self, request: Request, project: str, judge: str) -> Response:
        newest = judge_or_404(self.project, judge)
        freeze = valid_freeze(newest)
        status = {
            "judge": newest,
            "freeze": freeze and freeze.pk,
            "fingerprint": freeze and freeze.fingerprint.digest,
            "why_not_frozen": "" if freeze else why_not_frozen(newest),
        }
        return Response(JudgeStatusSerializer(status).data)


@extend_schema(summary="List a judge's versions")
class VersionsView(LeadView, generics.ListAPIView[Judge]):
    serializer_class = JudgeSerializer
    queryset = Judge.objects.none()

    def get_queryset(self) -> QuerySet[Judge]:
        return versions_of(self.project, judge_or_404(self.project, self.kwargs["judge"]).name)


class IsOperator(BasePermission):
    message = "Only the operator may do that."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return is_operator(request)


class EndpointNameSerializer(serializers.Serializer[Any]):
    name = serializers.SlugField(max_length=max_length_of(Endpoint, "name"))


class EndpointSerializer(EndpointNameSerializer):
    base_url = serializers.CharField(max_length=max_length_of(Endpoint, "base_url"))
    api_key_env = serializers.CharField(
        max_length=max_length_of(Endpoint, "api_key_env"),
        allow_blank=True,
        default="",
        help_text="The name of the variable that holds the key.",
    )


@extend_schema(summary="List the endpoints that a judge may use")
class EndpointChoicesView(LeadView, generics.ListAPIView[Endpoint]):
    serializer_class = EndpointNameSerializer
    queryset = Endpoint.objects.all()


class EndpointsView(generics.ListAPIView[Endpoint]):
    permission_classes = [IsOperator]
    serializer_class = EndpointSerializer
    queryset = Endpoint.objects.all()

    @extend_schema(
        summary="Add an endpoint, or change its key's variable", responses={201: EndpointSerializer}
    )
    def post(self, request: Request) -> Response:
        return Response(
            EndpointSerializer(save_endpoint(**valid_data(EndpointSerializer, request))).data, status=201
        )


class EndpointView(APIView):
    permission_classes = [IsOperator]

    @extend_schema(summary="Remove an endpoint that no judge uses", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        remove_endpoint(name=name)
        return Response(status=204)


urlpatterns = [
    path("projects/<slug:project>/judges/", JudgesView.as_view(), name="api-judges"),
    path("projects/<slug:project>/judges/<str:judge>/", JudgeView.as_view(), name="api-judge"),
    path(
        "projects/<slug:project>/judges/<str:judge>/versions/",
        VersionsView.as_view(),
        name="api-judge-versions",
    ),
    path("endpoints/", EndpointsView.as_view(), name="api-endpoints"),
    path("endpoints/<slug:name>/", EndpointView.as_view(), name="api-endpoint"),
    path("projects/<slug:project>/endpoints/", EndpointChoicesView.as_view(), name="api-endpoint-choices"),
]
