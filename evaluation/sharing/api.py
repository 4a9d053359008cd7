from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.comparisons.api import ONE
from evaluation.comparisons.models import Evaluation
from evaluation.sharing.actions import MAX_NAME, revoke_link, share_report
from evaluation.sharing.models import ReportLink
from labelling.projects.access import LeadView


class ReportLinkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=MAX_NAME, allow_blank=True, default="")
    made_by = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewReportLinkSerializer(ReportLinkSerializer):
    url = serializers.CharField(read_only=True, help_text="It is given only this once.")


class EvaluationLinks(LeadView):
    serializer_class = ReportLinkSerializer
    queryset = ReportLink.objects.none()

    def evaluation(self) -> Evaluation:
        return get_object_or_404(self.project.evaluations, number=self.kwargs["pk"])


@extend_schema_view(get=extend_schema(summary="List the links to an evaluation's report"))
class ReportLinksView(EvaluationLinks, generics.ListAPIView[ReportLink]):
    def get_queryset(self) -> QuerySet[ReportLink]:
        return self.evaluation().links.select_related("made_by")

    @extend_schema(
        summary="Make a link that opens the report with no login", responses={201: NewReportLinkSerializer}
    )
    def post(self, request: Request, project: str, pk: int) -> Response:
        saved = self.evaluation()
        link, made = share_report(evaluation=saved, by=self.member, **self.valid(ReportLinkSerializer))
        return Response({**ReportLinkSerializer(link).data, "url": request.build_absolute_uri(made)}, 201)


class ReportLinkView(EvaluationLinks):
    @extend_schema(summary="Revoke a link to a report")
    def delete(self, request: Request, project: str, pk: int, link: int) -> Response:
        revoke_link(evaluation=self.evaluation(), link_id=link)
        return Response(status=204)


urlpatterns = [
    path(f"{ONE}links/", ReportLinksView.as_view(), name="api-report-links"),
    path(f"{ONE}links/<int:link>/", ReportLinkView.as_view(), name="api-report-link"),
]
