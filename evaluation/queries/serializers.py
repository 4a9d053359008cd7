"""The JSON of a query's results, for the API and the command alike."""

from typing import Any

from rest_framework import serializers


class JudgesWordSerializer(serializers.Serializer[Any]):
    judge = serializers.CharField()
    grade = serializers.IntegerField()
    reason = serializers.CharField(allow_blank=True, help_text="Blank for a pair in a sealed sample.")


class RankedResultSerializer(serializers.Serializer[Any]):
    rank = serializers.IntegerField()
    document = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    other_rank = serializers.IntegerField(allow_null=True, help_text="Its rank in the list named `against`.")
    pair = serializers.IntegerField(source="detail.pair.pk", allow_null=True)
    sealed = serializers.BooleanField(help_text="It waits for labels, so its grades are hidden.")
    grade = serializers.IntegerField(source="given.grade", allow_null=True, help_text="As it stands today.")
    grade_source = serializers.CharField(
        source="given.source",
        allow_null=True,
        help_text="ruling, people, judge, or comparison for a judge's grade of a sent run.",
    )
    given_by = serializers.ListField(source="given.given_by", child=serializers.CharField(), default=list)
    judged = JudgesWordSerializer(source="given.judged", allow_null=True)
    scored_as = serializers.IntegerField(allow_null=True, help_text="The grade that the evaluation used.")


class ResultListSerializer(serializers.Serializer[Any]):
    system = serializers.CharField()
    score = serializers.FloatField()
    against = serializers.CharField()
    results = RankedResultSerializer(many=True)


class QueryResultsSerializer(serializers.Serializer[Any]):
    query = serializers.CharField(source="key")
    text = serializers.CharField(source="query.text", allow_blank=True, default="")
    lists = ResultListSerializer(many=True)
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
