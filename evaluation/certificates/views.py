from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from calibration.gate.status import status_of
from core.forms import Form
from evaluation.certificates.selectors import (
    certificate_context,
    certificate_download,
    certificate_of,
    verify_upload,
)
from evaluation.ranking_checks.actions import start_finishing_ranking_checks
from labelling.projects.access import ProjectRequest, results_page
from labelling.projects.models import Project


class VerifyForm(Form):
    file = forms.FileField(label="A qrels file", required=False)


@results_page
def certificate(request: ProjectRequest, project: Project, freeze: int) -> HttpResponse:
    start_finishing_ranking_checks(project=project)
    frozen = get_object_or_404(project.freezes, number=freeze)
    found = certificate_of(frozen)
    form = VerifyForm(request.POST, request.FILES) if request.method == "POST" else VerifyForm()
    context = {**certificate_context(found), "form": form, "today": status_of(frozen.calibration)}
    if form.is_valid():
        context |= verify_upload(found, form.cleaned_data["file"])
    return render(request, "evaluation/certificates/certificate.html", context)


@results_page
def download(request: ProjectRequest, project: Project, freeze: int, format: str) -> HttpResponse:
    return certificate_download(project, freeze, format)


_ROOT = "projects/<slug:project>/calibrations/certificates/<int:freeze>"


urlpatterns = [
    path(f"{_ROOT}/", certificate, name="certificate"),
    path(f"{_ROOT}.html", download, {"format": "html"}, name="certificate-html"),
    path(f"{_ROOT}.json", download, {"format": "json"}, name="certificate-json"),
]
