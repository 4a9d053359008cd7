"""The health check, for load balancers and uptime monitors."""

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from jobs.models import Job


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
