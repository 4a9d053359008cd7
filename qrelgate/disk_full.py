from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core.disk import DISK_FULL, is_disk_full

INSUFFICIENT_STORAGE = 507


class DiskFullMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not is_disk_full(exception):
            return None
        if request.path.startswith("/api/") or request.content_type == "application/json":
            return JsonResponse({"detail": DISK_FULL}, status=INSUFFICIENT_STORAGE)
        return render(request, "failure.html", {"reason": DISK_FULL}, status=INSUFFICIENT_STORAGE)
