"""Times every request in one process that has started as a server's does."""

import time
from collections.abc import Iterator
from importlib import import_module

from benchmarks.everything.timing import Timing
from labelling.projects.models import Project
from tests.support.full_project.names import PROJECT
from tests.support.full_project.requests import Request, Visitor, requests_for

# The first only waits for another service, and `benchmarks.compare` times the second.
LEFT_OUT = ("/channels/spare/test/", "/compare-run/jobs/")


def time_requests(only: str) -> Iterator[Timing]:
    import_module("qrelgate.wsgi")
    project = Project.objects.get(slug=PROJECT)
    visitor = Visitor(project)
    for request in requests_for(project):
        if only not in request.title or any(part in request.path for part in LEFT_OUT):
            continue
        started, cpu = time.perf_counter(), time.process_time()
        status, queries = visitor.send(request)
        seconds, cpu, again = time.perf_counter() - started, time.process_time() - cpu, None
        if request.method == "get" and seconds < 2:
            _, queries = visitor.send(request)
            again = time.perf_counter() - started - seconds
        if status != 405:
            yield Timing(request.title, seconds, cpu, again, queries, fault=_fault(request, status))


def _fault(request: Request, status: int) -> str:
    if (
        status == 200
        and request.method == "post"
        and not request.body
        and not request.path.startswith("/api/")
    ):
        return "The page only shows things, or its form is missing from bodies.py."
    return f"HTTP {status}: it needs a body in bodies.py, or a project in another state." * (status >= 400)
