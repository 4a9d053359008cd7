from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from calibration.improving.actions import remove_fit, start_improving
from calibration.improving.estimate import estimate_improving
from calibration.improving.selectors import MOST_OTHERS, latest_improvement
from calibration.judges.api import JudgeSerializer
from calibration.judges.selectors import get_judge, judge_or_404
from calibration.pool_labelling.api import BudgetSerializer
from core.errors import Refused
from jobs.api import JobSerializer
from labelling.projects.access import LeadView

IMPROVE = "projects/<slug:project>/judges/<str:judge>/improve"


class PanelSerializer(serializers.Serializer[Any]):
    others = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MOST_OTHERS,
        help_text="The names of judges to try on a panel with it.",
    )


class ImproveSerializer(BudgetSerializer, PanelSerializer):
    pass


class ImprovingEstimateSerializer(serializers.Serializer[Any]):
    pairs = serializers.IntegerField(help_text="Labelled practice pairs.")
    calls = serializers.IntegerField(help_text="Before cached replies are counted off.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True, help_text="US dollars. Null where no price is known.")
    seconds = serializers.FloatField()


class CandidateSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kappa = serializers.FloatField()
    cost_per_1000 = serializers.FloatField(allow_null=True, help_text="US dollars.")
    chosen = serializers.BooleanField()


class ImprovementSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(help_text="The version that was saved, or kept.")
    changed = serializers.BooleanField()
    before = serializers.FloatField(help_text="Kappa with people, on pairs that the fit didn't see.")
    after = serializers.FloatField()
    pairs = serializers.IntegerField()
    candidates = CandidateSerializer(many=True)
    summary = serializers.CharField()


class ImproveView(LeadView):
    @extend_schema(summary="What came of improving a judge the last time", responses=ImprovementSerializer)
    def get(self, request: Request, project: str, judge: str) -> Response:
        if (result := latest_improvement(judge_or_404(self.project, judge))) is None:
            raise Refused(f"{judge} hasn't been improved.")
        return Response(ImprovementSerializer(result).data)

    @extend_schema(
        summary="Improve a judge, as a new version", request=ImproveSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, project: str, judge: str) -> Response:
        newest, given = judge_or_404(self.project, judge), self.valid(ImproveSerializer)
        others = [get_judge(self.project, name) for name in given.pop("others")]
        return Response(JobSerializer(start_improving(judge=newest, others=others, **given)).data, status=202)

    @extend_schema(summary="Save a version without cut points or a panel", responses={200: JudgeSerializer})
    def delete(self, request: Request, project: str, judge: str) -> Response:
        return Response(JudgeSerializer(remove_fit(judge=judge_or_404(self.project, judge))).data)


class ImprovingEstimateView(LeadView):
    @extend_schema(
        summary="What improving a judge would take",
        parameters=[PanelSerializer],
        responses=ImprovingEstimateSerializer,
    )
    def get(self, request: Request, project: str, judge: str) -> Response:
        newest = judge_or_404(self.project, judge)
        others = [get_judge(self.project, name) for name in self.valid(PanelSerializer)["others"]]
        return Response(ImprovingEstimateSerializer(estimate_improving(newest, others)).data)


urlpatterns = [
    path(f"{IMPROVE}/", ImproveView.as_view(), name="api-improve"),
    path(f"{IMPROVE}/estimate/", ImprovingEstimateView.as_view(), name="api-improve-estimate"),
]
