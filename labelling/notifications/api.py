from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.http import valid_data
from labelling.notifications.actions import LONGEST_NAME, remove_channel, save_channel, send_test
from labelling.notifications.models import Channel, Event
from labelling.projects.access import IsOperator
from labelling.projects.selectors import all_projects


class ChannelSerializer(serializers.Serializer[Any]):
    name = serializers.SlugField(max_length=LONGEST_NAME)
    address = serializers.CharField(write_only=True, help_text="An Apprise URL. It is never shown again.")
    service = serializers.CharField(read_only=True)
    project = serializers.SlugRelatedField(
        slug_field="slug", queryset=all_projects(), required=False, allow_null=True, help_text="Else all."
    )
    events = serializers.ListField(
        child=serializers.ChoiceField(Event.choices), required=False, help_text="By default, all."
    )
    last_tried_at = serializers.DateTimeField(read_only=True, allow_null=True)
    problem = serializers.CharField(read_only=True, help_text="Why the last try failed, if it did.")


@extend_schema_view(get=extend_schema(summary="List where notifications go"))
class ChannelsView(generics.ListAPIView[Channel]):
    permission_classes = [IsOperator]
    serializer_class = ChannelSerializer
    queryset = Channel.objects.select_related("project")

    @extend_schema(summary="Add a channel, or replace one", responses={201: ChannelSerializer})
    def post(self, request: Request) -> Response:
        return Response(ChannelSerializer(save_channel(**valid_data(ChannelSerializer, request))).data, 201)


class ChannelView(APIView):
    permission_classes = [IsOperator]

    @extend_schema(summary="Delete a channel", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        remove_channel(channel=get_object_or_404(Channel, name=name))
        return Response(status=204)


class ChannelTestView(APIView):
    permission_classes = [IsOperator]

    @extend_schema(summary="Send a channel a test message", request=None, responses={204: None})
    def post(self, request: Request, name: str) -> Response:
        send_test(channel=get_object_or_404(Channel, name=name))
        return Response(status=204)


urlpatterns = [
    path("channels/", ChannelsView.as_view(), name="api-channels"),
    path("channels/<slug:name>/", ChannelView.as_view(), name="api-channel"),
    path("channels/<slug:name>/test/", ChannelTestView.as_view(), name="api-channel-test"),
]
