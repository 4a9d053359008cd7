"""The API's OpenAPI schema, and the page on which Swagger UI draws it."""

from threading import Lock
from typing import Any

from django.contrib.auth.decorators import login_required
from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

api_docs = login_required(TemplateView.as_view(template_name="qrelgate/api_docs.html"))


@extend_schema(exclude=True)
class SchemaView(SpectacularAPIView):
    permission_classes = [IsAuthenticated]
    # Generating the schema keeps state on the view classes, so two threads at once break each other.
    generating = Lock()

    def get(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        with self.generating:
            return super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]


urlpatterns = [
    path("api/docs/", api_docs, name="api-docs"),
    path("api/schema/", SchemaView.as_view(), name="api-schema"),
]
