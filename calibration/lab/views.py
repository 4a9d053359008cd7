"""The lab's pages: a judge's versions, where it differs from people or from itself, and how it leans."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from calibration.gate.samples import sealed_sample
from calibration.gate.sampling import UNSEALING, open_sample_in_lab
from calibration.judges.forms import budget_form
from calibration.judges.models import Judge
from calibration.judges.selectors import judge_or_404
from calibration.lab.actions import PAIRS_A_PROBE, queue_practice_set, start_probes, start_tryout
from calibration.lab.actions import probes as probes_task
from calibration.lab.actions import tryout as tryout_task
from calibration.lab.probes import PROBES
from calibration.lab.selectors import latest_probing, people_confusions, practice_state, unsealed_sample
from calibration.lab.tryouts import get_version, leanings_of, load_lab
from calibration.lab.versions import VersionRow, changes_of, compare_versions, examples_left_out
from core.errors import BadInput
from core.forms import Form, failures_on
from labelling.pool.selectors import pair_details, withheld_pairs
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project

if TYPE_CHECKING:
    from calibration.lab.leanings import Lean, Leanings


# In per cent of the width, so that a mark at either end is whole.
MARGIN = 4

PAIRS_A_PAGE = 20

CONFUSED_PAIRS_A_PAGE = 10


@dataclass(frozen=True)
class Axis:
    lowest: float
    highest: float

    def x(self, value: float) -> str:
        share = (min(max(value, self.lowest), self.highest) - self.lowest) / (self.highest - self.lowest)
        return f"{MARGIN + share * (100 - 2 * MARGIN):.1f}%"

    def span(
        self, value: float, interval: Sequence[float] | None, *, rule: float | None, ring: float | None = None
    ) -> dict[str, str]:
        low, high = interval or (value, value)
        marks = {"at": value, "from": low, "to": high, "rule": rule, "ring": ring}
        return {name: self.x(mark) for name, mark in marks.items() if mark is not None}


def leaning_plots(leanings: "Leanings") -> dict[str, Any]:
    groups = {
        "Overall": [leanings.overall],
        "By the grade that a person gave": leanings.by_grade,
        "By query tag": leanings.by_tag,
        "By document length": leanings.by_length,
    }
    reach = ceil(max(abs(lean.mean) for leans in groups.values() for lean in leans) + 0.25)
    axis = Axis(-reach, reach)

    def row(lean: "Lean") -> tuple["Lean", dict[str, str]]:
        return lean, axis.span(lean.mean, lean.interval, rule=0, ring=lean.second_person)

    return {"reach": reach, "groups": [(title, list(map(row, leans))) for title, leans in groups.items()]}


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
    feature = "improving" if tab == "improve" else "lab"
    context |= {"judge": judge, "tab": tab, "has_prompt": judge.backend.has_prompt}
    context |= {"sample": chosen_in(request)["sample"], "unsealed": unsealed_sample(judge.project)}
    return render(request, f"calibration/{feature}/{tab}.html", context)


@lead_page
def versions(request: ProjectRequest, project: Project, judge: str) -> HttpResponse:
    newest, chosen = judge_or_404(project, judge), chosen_in(request)
    form = budget_form(project, tryout_task, request.POST if request.method == "POST" else None)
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
        state=practice_state(project, lab.pairs, sample=chosen["sample"]),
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
    form = budget_form(project, probes_task, request.POST if request.method == "POST" else None)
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


@lead_page
def findings(request: ProjectRequest, project: Project, judge: str, tab: str) -> HttpResponse:
    newest, chosen = judge_or_404(project, judge), chosen_in(request)
    lab = load_lab(newest, sample=chosen["sample"], versions=[chosen["version"], chosen["since"]])
    tryout = lab.tryout(chosen["version"])
    compared = sum(judged.gap is not None for judged in tryout.judged.values())
    context = {"lab": lab, "tryout": tryout, "compared": compared}
    if tab == "leanings":
        leanings = leanings_of(lab, tryout)
        plots = leaning_plots(leanings) if leanings else {}
        return render_lab(request, newest, tab, **context, leanings=leanings, **plots)
    changes = changes_of(lab, tryout, chosen["since"]) if tab == "changes" else None
    rows: list[object] = [*changes.pairs] if changes else [*tryout.disagreements()]
    page = Paginator(rows, PAIRS_A_PAGE).get_page(request.GET.get("page"))
    return render_lab(request, newest, tab, **context, changes=changes, page=page)


@lead_page
def confusions(request: ProjectRequest, project: Project) -> HttpResponse:
    found, grades = people_confusions(project), project.rubric.grades
    rows = {
        f"{two.lower}-{two.higher}": {"two": two, "lower": grades[two.lower], "higher": grades[two.higher]}
        for two in found.grades
    }
    context = {"found": found, "rows": rows, "withheld": withheld_pairs(project).count()}
    if found.grades:
        key = request.GET["grades"] if request.GET.get("grades") in rows else next(iter(rows))
        page = Paginator(rows[key]["two"].pairs, CONFUSED_PAIRS_A_PAGE).get_page(request.GET.get("page"))
        context |= {"chosen": rows[key], "page": page, "cases": pair_details(project, list(page))}
    return render(request, "calibration/lab/confusions.html", context)


urlpatterns = [
    path("projects/<slug:project>/judges/<str:judge>/lab/", versions, name="lab"),
    path("projects/<slug:project>/judges/<str:judge>/lab/practice/", queue_practice, name="lab-practice"),
    path("projects/<slug:project>/judges/<str:judge>/lab/probes/", probes, name="lab-probes"),
    path("projects/<slug:project>/judges/<str:judge>/lab/unseal/", unseal, name="lab-unseal"),
    *(
        path(
            f"projects/<slug:project>/judges/<str:judge>/lab/{tab}/",
            findings,
            {"tab": tab},
            name=f"lab-{tab}",
        )
        for tab in ("disagreements", "changes", "leanings")
    ),
    path("projects/<slug:project>/calibrations/confusions/", confusions, name="confusions"),
]
