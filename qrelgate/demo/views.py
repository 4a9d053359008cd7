from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from labelling.projects.access import UserRequest


@login_required
@require_POST
def demo(request: UserRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only the operator may make the demo.")
    from qrelgate.demo.build import start_demo

    job = start_demo()
    return redirect("job", job.scope, job.pk)


urlpatterns = [
    path("demo/", demo, name="demo"),
]
