"""The lab's findings as JSON, for the API and the command line."""

from typing import Any

from rest_framework import serializers


class KappaWithIntervalSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    interval = serializers.ListField(child=serializers.FloatField())


class ChangeCountsSerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(help_text="The version that it is held against.")
    changed = serializers.IntegerField()
    closer = serializers.IntegerField(help_text="To the people.")
    further = serializers.IntegerField()


class TriedVersionSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    model = serializers.CharField(allow_blank=True)
    answered = serializers.IntegerField()
    unanswered = serializers.IntegerField()
    unasked = serializers.IntegerField()
    outdated = serializers.BooleanField()
    n = serializers.IntegerField(help_text="Pairs behind the judge's kappa: labelled, and no example.")
    kappa_judge = KappaWithIntervalSerializer(allow_null=True)
    kappa_people = KappaWithIntervalSerializer(allow_null=True)
    cost_per_1000 = serializers.FloatField(allow_null=True, help_text="US dollars.")
    seconds_a_pair = serializers.FloatField(allow_null=True)
    changes = ChangeCountsSerializer(allow_null=True)


class CommentedGradeSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField(source="member")
    grade = serializers.IntegerField(allow_null=True)
    comment = serializers.CharField()


class JudgedPairSerializer(serializers.Serializer[Any]):
    pair = serializers.IntegerField(source="pair.pk")
    query = serializers.CharField(source="pair.case.pair.query.key")
    document = serializers.CharField(source="pair.case.pair.document.key")
    people_grade = serializers.FloatField(source="pair.people_grade", allow_null=True)
    people = CommentedGradeSerializer(source="pair.labels", many=True)
    grade = serializers.IntegerField(source="reply.grade", allow_null=True)
    reason = serializers.CharField(source="reply.reason")
    failure = serializers.CharField(source="reply.failure")


class ChangedPairSerializer(serializers.Serializer[Any]):
    earlier = JudgedPairSerializer()
    later = JudgedPairSerializer()


class LeanSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    pairs = serializers.IntegerField()
    mean = serializers.FloatField(help_text="The judge's grade less the people's.")
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    second_person = serializers.FloatField(allow_null=True)
    finding = serializers.CharField(allow_blank=True)


class LeaningsSerializer(serializers.Serializer[Any]):
    overall = LeanSerializer()
    by_grade = LeanSerializer(many=True)
    by_tag = LeanSerializer(many=True)
    by_length = LeanSerializer(many=True)
    advice = serializers.ListField(child=serializers.CharField())


class ConfusedGradesSerializer(serializers.Serializer[Any]):
    lower = serializers.IntegerField()
    higher = serializers.IntegerField()
    share = serializers.FloatField(help_text="Of all the disagreement, weighted as in kappa.")
    pairs = serializers.ListField(child=serializers.IntegerField())


class ConfusionsSerializer(serializers.Serializer[Any]):
    compared = serializers.IntegerField()
    disputed = serializers.IntegerField()
    grades = ConfusedGradesSerializer(many=True)
