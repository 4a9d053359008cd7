"""The health check, the check of a request's host and proxy, and the reply when the disk is full."""

from contextlib import suppress
from ipaddress import ip_address

from django.core.exceptions import DisallowedHost
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core.disk import DISK_FULL, is_disk_full
from jobs.models import Job

INSUFFICIENT_STORAGE = 507


class HealthMiddleware(MiddlewareMixin):
    """First in line, because a probe comes by plain HTTP and names the machine by its address."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.path not in ("/health", "/health/"):
            return None
        try:
            Job.objects.exists()
        except Error:
            return JsonResponse({"status": "The database can't be reached."}, status=503)
        return JsonResponse({"status": "ok"}, headers={"Cache-Control": "no-store"})


class UnknownHostMiddleware(MiddlewareMixin):
    """Django refuses an unknown name with a bare 400, which is the first thing seen behind a new proxy."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        try:
            request.get_host()
        except DisallowedHost:
            reason = (
                "qrelgate doesn't answer to this name. Its operator can set QRELGATE_URL to this address."
            )
            return HttpResponseBadRequest(reason, content_type="text/plain")
        return None


class ProxyMiddleware(MiddlewareMixin):
    """Without the visitor's own address, one stranger's wrong passwords would lock everyone out."""

    def process_request(self, request: HttpRequest) -> None:
        # Only the last entry is the proxy's word: a visitor can send the others.
        last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
        with suppress(ValueError):
            if ip_address(request.META["REMOTE_ADDR"]).is_private and "%" not in last:
                request.META["REMOTE_ADDR"] = str(ip_address(last))


class DiskFullMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not is_disk_full(exception):
            return None
        if request.path.startswith("/api/") or request.content_type == "application/json":
            return JsonResponse({"detail": DISK_FULL}, status=INSUFFICIENT_STORAGE)
        return render(request, "failure.html", {"reason": DISK_FULL}, status=INSUFFICIENT_STORAGE)
