from threading import Lock
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request


@extend_schema(exclude=True)
class SchemaView(SpectacularAPIView):
    permission_classes = [IsAuthenticated]
    # Generating the schema keeps state on the view classes, so two threads at once break each other.
    generating = Lock()

    def get(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        with self.generating:
            return super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]


urlpatterns = [path("schema/", SchemaView.as_view(), name="api-schema")]
