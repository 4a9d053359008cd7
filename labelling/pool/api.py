from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from labelling.pool.search import CURSOR, LABELS, MAX_SEARCH, MAX_WORDS, PARTS, UNRANKED, Filters, search_pool
from labelling.pool.selectors import PairDetail, history_of, pair_details
from labelling.projects.access import LeadView
from labelling.rubrics.text import HIGHEST_GRADE
from labelling.rulings.selectors import disagreements


class GivenGradeSerializer(serializers.Serializer[Any]):
    member = serializers.CharField()
    grade = serializers.IntegerField(allow_null=True, help_text="Null is “can't tell”.")
    comment = serializers.CharField(default="")
    version = serializers.IntegerField(source="rubric.version")


class CaseSerializer(serializers.Serializer[Any]):
    pair = serializers.IntegerField(source="pair.pk")
    query = serializers.CharField(source="pair.query.key")
    query_text = serializers.CharField(source="pair.query.text")
    document = serializers.CharField(source="pair.document.key")
    excerpt = serializers.CharField()
    rank = serializers.IntegerField(source="pair.rank", allow_null=True)
    part = serializers.SerializerMethodField(help_text="open, practice, sealed or unsealed")
    withheld = serializers.BooleanField(
        help_text="Sealed and waiting for labels, so its grades aren't shown."
    )
    labels = GivenGradeSerializer(many=True)
    gap = serializers.IntegerField(help_text="The highest grade less the lowest.")
    ruling = GivenGradeSerializer(allow_null=True)

    def get_part(self, detail: PairDetail) -> str:
        return detail.pair.get_part_display().lower()


class ChangeSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    by = serializers.CharField(allow_null=True)
    what = serializers.CharField()
    grade = serializers.IntegerField(allow_null=True)
    version = serializers.IntegerField(
        allow_null=True, help_text="null for a comment that came with no label."
    )
    comment = serializers.CharField()


class CaseHistorySerializer(CaseSerializer):
    document_fields = serializers.DictField(source="pair.document.fields")
    history = serializers.SerializerMethodField(help_text="Newest first.")

    @extend_schema_field(ChangeSerializer(many=True))
    def get_history(self, detail: PairDetail) -> Any:
        return ChangeSerializer(history_of(detail), many=True).data


@extend_schema_serializer(many=False)
class CasePageSerializer(serializers.Serializer[Any]):
    next = serializers.URLField(
        allow_null=True, help_text="Follow it until it is null, even past an empty page."
    )
    results = CaseSerializer(many=True)


class PageSizeSerializer(serializers.Serializer[Any]):
    page_size = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class PairFilterSerializer(PageSizeSerializer):
    search = serializers.CharField(
        default="", max_length=MAX_SEARCH, help_text="A query's words, or a query's or document's id."
    )
    words = serializers.CharField(default="", max_length=MAX_WORDS, help_text="Words in the document.")
    labels = serializers.ChoiceField(list(LABELS), required=False)
    grade = serializers.IntegerField(min_value=0, max_value=HIGHEST_GRADE, required=False)
    member = serializers.IntegerField(min_value=1, max_value=UNRANKED, required=False)
    part = serializers.ChoiceField(list(PARTS), required=False)
    top = serializers.IntegerField(
        min_value=1, max_value=UNRANKED, required=False, help_text="Best rank up to this."
    )
    cursor = serializers.RegexField(CURSOR, required=False)


class OffsetSerializer(PageSizeSerializer):
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class CaseListView(LeadView):
    def page(self, pair_ids: list[int], parameter: str, following: str | int | None) -> Response:
        link = following and replace_query_param(self.request.build_absolute_uri(), parameter, following)
        return Response(
            CasePageSerializer({"next": link, "results": pair_details(self.project, pair_ids)}).data
        )


class PairsView(CaseListView):
    @extend_schema(
        summary="Search the pairs",
        operation_id="projects_pairs_list",
        parameters=[PairFilterSerializer],
        responses=CasePageSerializer,
    )
    def get(self, request: Request, project: str) -> Response:
        submitted = self.valid(PairFilterSerializer)
        cursor, limit = submitted.pop("cursor", ""), submitted.pop("page_size")
        found = search_pool(self.project, Filters(**submitted), cursor=cursor, limit=limit)
        return self.page(found.pair_ids, "cursor", found.cursor)


class DisagreementsView(CaseListView):
    @extend_schema(
        summary="List disagreements without a ruling, largest first",
        parameters=[OffsetSerializer],
        responses=CasePageSerializer,
    )
    def get(self, request: Request, project: str) -> Response:
        submitted = self.valid(OffsetSerializer)
        size, offset = submitted["page_size"], submitted["offset"]
        found = [row.pair for row in disagreements(self.project, limit=size + 1, offset=offset)]
        return self.page(found[:size], "offset", offset + size if found[size:] else None)


urlpatterns = [
    path("projects/<slug:project>/pairs/", PairsView.as_view(), name="api-pairs"),
    path("projects/<slug:project>/disagreements/", DisagreementsView.as_view(), name="api-disagreements"),
]
