import os

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from calibration.actions.endpoints import remove_endpoint, save_endpoint
from calibration.models.endpoint import Endpoint
from core.fields import max_length_of
from labelling.access import UserRequest
from labelling.pages.forms import Form, failures_on
from labelling.selectors.projects import all_projects
from llm.spec import OPENAI_URL


class EndpointForm(Form):
    name = forms.SlugField(max_length=max_length_of(Endpoint, "name"), help_text="What leads choose it by.")
    base_url = forms.CharField(
        label="Address",
        max_length=max_length_of(Endpoint, "base_url"),
        help_text=f"For example, {OPENAI_URL}",
    )
    api_key_env = forms.CharField(
        label="Key variable",
        required=False,
        max_length=max_length_of(Endpoint, "api_key_env"),
        help_text="An environment variable of the server and its workers, such as OPENAI_API_KEY. "
        "Its name, not the key. Leave it empty if the endpoint needs none.",
    )


@login_required
def endpoints(request: UserRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only the operator may add endpoints.")
    came_from = next((p for p in all_projects() if p.slug == request.GET.get("project")), None)
    if "remove" in request.POST:
        remove_endpoint(name=request.POST["remove"])
        return redirect(request.get_full_path())
    form = EndpointForm(request.POST or None)
    if form.is_valid():
        with failures_on(form):
            messages.success(
                request, f"Saved {save_endpoint(**form.cleaned_data)}. Leads can choose it for a judge."
            )
            return redirect("judge-new", came_from.slug) if came_from else redirect("endpoints")
    listed = Endpoint.objects.annotate(users=Count("judges")).order_by("name")
    rows = [(endpoint, bool(os.environ.get(endpoint.api_key_env))) for endpoint in listed]
    return render(
        request, "calibration/judges/endpoints.html", {"form": form, "rows": rows, "project": came_from}
    )


urlpatterns = [path("endpoints/", endpoints, name="endpoints")]
