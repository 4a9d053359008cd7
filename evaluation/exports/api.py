from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request

from core.http import AnyAccept
from evaluation.exports.actions import export_qrels, qrels_download
from evaluation.exports.formats import FORMATS, SOURCES
from evaluation.exports.models import Export
from labelling.projects.access import LeadView


class ExportOptionsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # `source` can't be declared in the class, where it is the serializer's own attribute.
        return {
            "format": serializers.ChoiceField(list(FORMATS), default="trec"),
            "source": serializers.ChoiceField(list(SOURCES), default="all"),
            "without_sealed": serializers.BooleanField(
                default=False, help_text="Leave out sealed pairs that still wait for labels."
            ),
            "index": serializers.CharField(default="", help_text="Needed for rank_eval."),
        }


class ExportSerializer(serializers.ModelSerializer[Export]):
    freeze = serializers.IntegerField(source="freeze.number", allow_null=True)

    class Meta:
        model = Export
        fields = ["id", "digest", "format", "source", "grades", "freeze", "judged", "created_at"]


class QrelsView(LeadView):
    content_negotiation_class = AnyAccept
    pagination_class = None

    @extend_schema(
        summary="Download all the qrels as one file",
        parameters=[ExportOptionsSerializer],
        responses={(200, format.media_type): OpenApiTypes.BINARY for format in FORMATS.values()},
    )
    def get(self, request: Request, project: str) -> StreamingHttpResponse:
        return qrels_download(export_qrels(project=self.project, **self.valid(ExportOptionsSerializer)))


@extend_schema_view(get=extend_schema(summary="List the exported files, with their SHA-256 and freeze"))
class ExportsView(LeadView, generics.ListAPIView[Export]):
    serializer_class = ExportSerializer

    def get_queryset(self) -> QuerySet[Export]:
        return self.project.exports.select_related("freeze")


urlpatterns = [
    path("projects/<slug:project>/export/", QrelsView.as_view(), name="api-export"),
    path("projects/<slug:project>/exports/", ExportsView.as_view(), name="api-exports"),
]
