"""What a lead can do in the lab."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from calibration.actions.judges import MOST_EXAMPLES, MOST_PROMPT_CHARS
from calibration.actions.lab_jobs import start_probes, start_tryout
from calibration.actions.practice import choose_examples, draft_judge, queue_practice_set
from calibration.actions.unsealing import UNSEALING, open_sample_in_lab
from calibration.api.judges import JudgeSerializer
from calibration.api.label_pool import BudgetSerializer
from calibration.models.probing import Probing
from calibration.selectors.examples import find_pair
from calibration.selectors.judges import judge_or_404
from calibration.selectors.lab_pairs import lab_pairs, practice_state
from calibration.selectors.probings import latest_probing
from calibration.selectors.questions import messages_for
from calibration.selectors.tryouts import get_version
from core.errors import Refused
from labelling.api.base import LeadView
from labelling.api.jobs import JobSerializer


class PracticeSerializer(serializers.Serializer[Any]):
    pairs = serializers.IntegerField()
    labelled = serializers.IntegerField(help_text="By two people or more.")
    queued = serializers.BooleanField()
    labels_missing = serializers.IntegerField()


class LimitsSerializer(BudgetSerializer):
    concurrency = None  # type: ignore[assignment]


class LabChoiceSerializer(serializers.Serializer[Any]):
    sample = serializers.BooleanField(default=False, help_text="The unsealed sample, not the practice set.")
    version = serializers.IntegerField(default=None, allow_null=True, help_text="By default, the newest.")


class TryoutSerializer(LimitsSerializer, LabChoiceSerializer):
    pass


class ProbingSerializer(serializers.ModelSerializer[Probing]):
    version = serializers.IntegerField(source="fingerprint.judge.version")
    summary = serializers.CharField()

    class Meta:
        model = Probing
        fields = ["version", "summary", "rates", "created_at"]


class ExampleChoiceSerializer(serializers.Serializer[Any]):
    pair = serializers.IntegerField()
    grade = serializers.IntegerField(required=False, help_text="By default, the people's.")
    reason = serializers.CharField(required=False, allow_blank=True, help_text="By default, their comment.")


class ExampleChoicesSerializer(serializers.Serializer[Any]):
    examples = serializers.ListField(child=ExampleChoiceSerializer(), max_length=MOST_EXAMPLES)


class DraftSerializer(serializers.Serializer[Any]):
    query = serializers.CharField(default="", help_text="Its id. By default, a practice pair's.")
    document = serializers.CharField(default="", help_text="Its id. By default, the query's best result.")
    prompt = serializers.CharField(default=None, max_length=MOST_PROMPT_CHARS, help_text="It isn't saved.")


class SentMessagesSerializer(serializers.Serializer[Any]):
    messages = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))


class UnsealSerializer(serializers.Serializer[Any]):
    confirm = serializers.BooleanField(default=False, write_only=True, help_text=UNSEALING)
    pairs = serializers.IntegerField(read_only=True)


class PracticeView(LeadView):
    @extend_schema(summary="How much of the practice set is labelled", responses=PracticeSerializer)
    def get(self, request: Request, project: str) -> Response:
        return Response(PracticeSerializer(practice_state(self.project, lab_pairs(self.project))).data)

    @extend_schema(summary="Put the practice set before people", request=None, responses=PracticeSerializer)
    def post(self, request: Request, project: str) -> Response:
        queue_practice_set(project=self.project)
        return self.get(request, project)


class TryoutView(LeadView):
    @extend_schema(
        summary="Try a judge on the practice set", request=TryoutSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, project: str, judge: str) -> Response:
        given = self.valid(TryoutSerializer)
        version = get_version(judge_or_404(self.project, judge), given.pop("version"))
        return Response(JobSerializer(start_tryout(judge=version, **given)).data, status=202)


class ProbesView(LeadView):
    @extend_schema(summary="The rates of a judge's newest probes", responses=ProbingSerializer)
    def get(self, request: Request, project: str, judge: str) -> Response:
        if (probing := latest_probing(judge_or_404(self.project, judge))) is None:
            raise Refused(f"{judge} hasn't been probed.")
        return Response(ProbingSerializer(probing).data)

    @extend_schema(summary="Probe a judge", request=LimitsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project: str, judge: str) -> Response:
        job = start_probes(judge=judge_or_404(self.project, judge), **self.valid(LimitsSerializer))
        return Response(JobSerializer(job).data, status=202)


class ExamplesView(LeadView):
    @extend_schema(
        summary="Replace a judge's examples, as a new version",
        request=ExampleChoicesSerializer,
        responses=JudgeSerializer,
    )
    def put(self, request: Request, project: str, judge: str) -> Response:
        newest, chosen = judge_or_404(self.project, judge), self.valid(ExampleChoicesSerializer)["examples"]
        return Response(JudgeSerializer(choose_examples(judge=newest, chosen=chosen)).data)


class MessagesView(LeadView):
    @extend_schema(
        summary="The exact messages for a pair", request=DraftSerializer, responses=SentMessagesSerializer
    )
    def post(self, request: Request, project: str, judge: str) -> Response:
        given = self.valid(DraftSerializer)
        draft = draft_judge(judge=judge_or_404(self.project, judge), prompt=given.pop("prompt"))
        return Response({"messages": messages_for(draft, find_pair(self.project, **given))})


class UnsealView(LeadView):
    serializer_class = UnsealSerializer

    @extend_schema(summary="Unseal the sample, so that the next calibration needs a new one")
    def post(self, request: Request, project: str) -> Response:
        confirmed = self.valid(UnsealSerializer)["confirm"]
        return Response({"pairs": open_sample_in_lab(project=self.project, confirmed=confirmed)})


LAB = "projects/<slug:project>/judges/<str:judge>/lab"
urlpatterns = [
    path("projects/<slug:project>/practice/", PracticeView.as_view(), name="api-practice"),
    path("projects/<slug:project>/unseal/", UnsealView.as_view(), name="api-unseal"),
    path(f"{LAB}/try/", TryoutView.as_view(), name="api-lab-try"),
    path(f"{LAB}/probes/", ProbesView.as_view(), name="api-lab-probes"),
    path(f"{LAB}/examples/", ExamplesView.as_view(), name="api-lab-examples"),
    path(f"{LAB}/messages/", MessagesView.as_view(), name="api-lab-messages"),
]
