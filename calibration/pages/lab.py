"""The lab's first page, and what its other pages share."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from calibration.actions.lab_jobs import start_probes, start_tryout
from calibration.actions.practice import queue_practice_set
from calibration.actions.probes import PAIRS_A_PROBE
from calibration.actions.unsealing import UNSEALING, open_sample_in_lab
from calibration.judges.probes import PROBES
from calibration.models.judge import Judge
from calibration.pages.budget_forms import LimitsForm
from calibration.pages.spans import Axis
from calibration.selectors.judges import judge_or_404
from calibration.selectors.lab_pairs import practice_state, unsealed_sample
from calibration.selectors.probings import latest_probing
from calibration.selectors.samples import sealed_sample
from calibration.selectors.tryouts import get_version, load_lab
from calibration.selectors.versions import VersionRow, compare_versions, examples_left_out
from core.errors import BadInput
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.pages.forms import Form, failures_on


class ChoiceForm(Form):
    sample = forms.BooleanField(required=False)
    version = forms.IntegerField(required=False)
    since = forms.IntegerField(required=False)


def chosen_in(request: ProjectRequest) -> dict[str, Any]:
    form = ChoiceForm(request.GET)
    if not form.is_valid():
        raise BadInput("A version is a whole number.")
    return form.cleaned_data


def render_lab(request: ProjectRequest, judge: Judge, tab: str, **context: Any) -> HttpResponse:
    context |= {"judge": judge, "tab": tab, "has_prompt": judge.backend.has_prompt}
    context |= {"sample": chosen_in(request)["sample"], "unsealed": unsealed_sample(judge.project)}
    return render(request, f"calibration/lab/{tab}.html", context)


@lead_page
def versions(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest, chosen = judge_or_404(project, judge), chosen_in(request)
    form = LimitsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with failures_on(form):
            wanted = get_version(newest, chosen["version"])
            job = start_tryout(judge=wanted, sample=chosen["sample"], **form.cleaned_data)
            return redirect("job", project.slug, job.pk)
    lab = load_lab(newest, sample=chosen["sample"])
    rows = compare_versions(lab)
    return render_lab(
        request,
        newest,
        "versions",
        form=form,
        state=practice_state(project, lab.pairs),
        rows=[(row, _kappa_span(row)) for row in rows],
        newest=rows[0],
        tried=bool(lab.tried),
        left_out=len(examples_left_out(lab)),
    )


def _kappa_span(row: VersionRow) -> dict[str, str] | None:
    judge, people = row.kappa_judge, row.kappa_people
    return (
        Axis(0, 1).span(judge.value, judge.interval, rule=people.value if people else None) if judge else None
    )


@lead_page
@require_POST
def queue_practice(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest, pairs = judge_or_404(project, judge), queue_practice_set(project=project)
    messages.success(request, f"The {pairs} practice pairs are in the queue, for two people each.")
    return redirect("lab", project.slug, newest.name)


@lead_page
def probes(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest = judge_or_404(project, judge)
    form = LimitsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with failures_on(form):
            return redirect("job", project.slug, start_probes(judge=newest, **form.cleaned_data).pk)
    probing, kinds = latest_probing(newest), {probe.name: probe for probe in PROBES}
    rates = [
        (kinds[rate["name"]], rate, rate["pairs"] and Axis(0, 1).span(rate["rate"], rate["interval"], rule=0))
        for rate in (probing.rates if probing else [])
    ]
    return render_lab(
        request, newest, "probes", form=form, probing=probing, rates=rates, calls=PAIRS_A_PROBE * len(PROBES)
    )


@lead_page
def unseal(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest = judge_or_404(project, judge)
    if request.method == "POST":
        pairs = open_sample_in_lab(project=project, confirmed="confirm" in request.POST)
        messages.warning(
            request, f"The sample's {pairs:,} pairs are unsealed. The next calibration draws anew."
        )
        return redirect(
            reverse("lab-disagreements", args=[project.slug, newest.name], query={"sample": "on"})
        )
    sample = sealed_sample(project)
    return render_lab(
        request, newest, "unseal", pairs=sample.drawn.count() if sample else 0, warning=UNSEALING
    )


urlpatterns = [
    path("projects/<slug:project>/judges/<str:judge>/lab/", versions, name="lab"),
    path("projects/<slug:project>/judges/<str:judge>/lab/practice/", queue_practice, name="lab-practice"),
    path("projects/<slug:project>/judges/<str:judge>/lab/probes/", probes, name="lab-probes"),
    path("projects/<slug:project>/judges/<str:judge>/lab/unseal/", unseal, name="lab-unseal"),
]
