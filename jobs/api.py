from rest_framework import serializers

from jobs.models import Job
from jobs.spending import limits_of


class JobSerializer(serializers.ModelSerializer[Job]):
    project = serializers.CharField(source="scope", read_only=True)
    message = serializers.CharField(source="status_message", read_only=True)
    seconds_left = serializers.FloatField(allow_null=True, read_only=True)
    stoppable = serializers.BooleanField(read_only=True, help_text="Whether it can be paused now.")

    limits = serializers.SerializerMethodField(help_text="Its budget, if it has one.")

    def get_limits(self, job: Job) -> dict[str, float]:
        return limits_of(job)

    class Meta:
        model = Job
        fields = [
            *("id", "project", "title", "state", "message", "exit_status", "result", "done_url"),
            *("done", "total", "rate", "seconds_left", "sums", "limits", "details", "stoppable"),
            *("created", "ended"),
        ]
        read_only_fields = fields
