from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from calibration.actions.endpoints import remove_endpoint, save_endpoint
from calibration.models.endpoint import Endpoint
from core.fields import max_length_of
from labelling.api.base import LeadView, is_operator, valid_data


class IsOperator(BasePermission):
    message = "Only the operator may do that."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return is_operator(request)


class EndpointNameSerializer(serializers.Serializer[Any]):
    name = serializers.SlugField(max_length=max_length_of(Endpoint, "name"))


class EndpointSerializer(EndpointNameSerializer):
    base_url = serializers.CharField(max_length=max_length_of(Endpoint, "base_url"))
    api_key_env = serializers.CharField(
        max_length=max_length_of(Endpoint, "api_key_env"),
        allow_blank=True,
        default="",
        help_text="The name of the variable that holds the key.",
    )


@extend_schema(summary="List the endpoints that a judge may use")
class EndpointChoicesView(LeadView, generics.ListAPIView[Endpoint]):
    serializer_class = EndpointNameSerializer
    queryset = Endpoint.objects.all()


class EndpointsView(generics.ListAPIView[Endpoint]):
    permission_classes = [IsOperator]
    serializer_class = EndpointSerializer
    queryset = Endpoint.objects.all()

    @extend_schema(
        summary="Add an endpoint, or change its key's variable", responses={201: EndpointSerializer}
    )
    def post(self, request: Request) -> Response:
        return Response(
            EndpointSerializer(save_endpoint(**valid_data(EndpointSerializer, request))).data, status=201
        )


class EndpointView(APIView):
    permission_classes = [IsOperator]

    @extend_schema(summary="Remove an endpoint that no judge uses", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        remove_endpoint(name=name)
        return Response(status=204)


urlpatterns = [
    path("endpoints/", EndpointsView.as_view(), name="api-endpoints"),
    path("endpoints/<slug:name>/", EndpointView.as_view(), name="api-endpoint"),
    path("projects/<slug:project>/endpoints/", EndpointChoicesView.as_view(), name="api-endpoint-choices"),
]
