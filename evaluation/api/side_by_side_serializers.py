from typing import Any

from rest_framework import serializers

from calibration.api.label_pool import BudgetSerializer
from evaluation.models.side_by_side import SideBySide
from evaluation.pairwise.lists import DEEPEST_K, USUAL_K
from llm.spec import LONGEST_SPEC


def interval() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), allow_null=True)


class PairwiseChoicesSerializer(serializers.Serializer[Any]):
    a = serializers.CharField(help_text="The baseline.")
    b = serializers.CharField()
    judge = serializers.CharField(
        max_length=LONGEST_SPEC,
        help_text="mock or openai=MODEL,endpoint=NAME. The operator may give any spec.",
    )
    k = serializers.IntegerField(default=USUAL_K, min_value=1, max_value=DEEPEST_K)
    swap = serializers.BooleanField(default=True, help_text="Ask in both orders.")


class NewSideBySideSerializer(PairwiseChoicesSerializer, BudgetSerializer):
    concurrency = None  # type: ignore[assignment]


class PairwiseEstimateSerializer(serializers.Serializer[Any]):
    queries = serializers.IntegerField()
    equal = serializers.IntegerField()
    skipped = serializers.IntegerField()
    cached = serializers.IntegerField()
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True)
    seconds = serializers.FloatField()
    sampled = serializers.IntegerField(
        allow_null=True, help_text="The queries that it is scaled up from, if not all."
    )


class AskPeopleSerializer(serializers.Serializer[Any]):
    asks_people = serializers.BooleanField()


class SideBySideSerializer(serializers.ModelSerializer[SideBySide]):
    class Meta:
        model = SideBySide
        fields = ["id", "a", "b", "sentence", "asks_people", "evaluation", "created_at"]


class TallySerializer(serializers.Serializer[Any]):
    wins_a = serializers.IntegerField()
    wins_b = serializers.IntegerField()
    ties = serializers.IntegerField()
    win_rate = serializers.FloatField(allow_null=True, help_text="Of b, among the queries with a winner.")
    interval = interval()
    p = serializers.FloatField()
    outcome = serializers.CharField(help_text="better, worse or unclear.")
    sentence = serializers.CharField()


class PeopleTallySerializer(TallySerializer):
    raters = serializers.ListField(child=serializers.CharField())
    queries = serializers.IntegerField()
    in_common = serializers.IntegerField()
    agreed = serializers.IntegerField()
    kappa = serializers.FloatField(allow_null=True)
    kappa_interval = interval()


class SideBySideResultSerializer(TallySerializer, AskPeopleSerializer):
    id = serializers.IntegerField()
    a = serializers.CharField()
    b = serializers.CharField()
    judge = serializers.CharField()
    k = serializers.IntegerField()
    swap = serializers.BooleanField()
    stopped = serializers.CharField(allow_blank=True, help_text="Why the judge didn't finish.")
    usage = serializers.DictField()
    equal = serializers.IntegerField()
    inconsistent = serializers.IntegerField()
    failed = serializers.IntegerField()
    not_asked = serializers.IntegerField()
    skipped = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    people = PeopleTallySerializer(allow_null=True, help_text="Null while no person has checked the result.")


class QueryVerdictSerializer(serializers.Serializer[Any]):
    query = serializers.CharField()
    text = serializers.CharField()
    status = serializers.CharField(help_text="judged, inconsistent, equal, failed or not_asked.")
    winner = serializers.CharField(allow_null=True, help_text="a, b or tie.")
    reason = serializers.CharField(allow_blank=True)
    answers = serializers.ListField(child=serializers.DictField(), help_text="One for each order.")
    lists = serializers.DictField()
    people = serializers.CharField(allow_null=True)
