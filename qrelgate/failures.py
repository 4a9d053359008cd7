"""Turns an action's failure into a page or an API reply."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core.errors import BadInput, Failure
from core.http import previous_page
from labelling.projects.access import Removed


def http_status(failure: Failure) -> int:
    return 400 if isinstance(failure, BadInput) else 409


class FailureMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Failure):
            return None
        if request.method == "POST" and (came_from := previous_page(request)):
            messages.error(request, str(exception))
            return redirect(came_from)
        return render(request, "failure.html", {"reason": exception}, status=http_status(exception))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/docs/ lists them."}, status=404)
    if isinstance(exception, Removed):
        return render(request, "failure.html", {"reason": exception}, status=404)
    return page_not_found(request, exception)


def api_exception_handler(exception: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(exception, Failure):
        return Response({"detail": str(exception)}, status=http_status(exception))
    if isinstance(exception, Removed):
        return Response({"detail": str(exception), "removed": True}, status=404)
    if isinstance(exception, RecursionError):
        return Response({"detail": "What was sent is nested too deeply."}, status=400)
    if isinstance(exception, RequestDataTooBig):
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return Response({"detail": f"A request is at most {most:,} bytes, apart from its files."}, status=413)
    return exception_handler(exception, context)
