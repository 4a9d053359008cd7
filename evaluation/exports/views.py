from django import forms
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path

from calibration.pool_labelling.models import JudgeLabel
from core.forms import Form, failures_on
from evaluation.exports.actions import export_qrels, qrels_download
from evaluation.exports.formats import FORMATS, SOURCES
from evaluation.qrels.selectors import qrels_counts
from labelling.annotating.models import Label
from labelling.corpus.selectors import count_labels
from labelling.pool.selectors import withheld_pairs
from labelling.projects.access import ProjectRequest, lead_page
from labelling.projects.models import Project
from labelling.queue.models import Reason
from labelling.rulings.models import Ruling


class ExportForm(Form):
    source = forms.ChoiceField(label="Whose grades", choices=SOURCES, initial="all", widget=forms.RadioSelect)
    index = forms.CharField(required=False, help_text="The index that holds the documents.")
    without_sealed = forms.BooleanField(required=False)
    format = forms.ChoiceField(choices={name: format.title for name, format in FORMATS.items()})


@lead_page
def export(request: ProjectRequest, project: Project) -> HttpResponse | StreamingHttpResponse:
    # Runs from a spreadsheet name a query by its words, which plain TREC qrels can't hold.
    has_spaces = project.queries.filter(key__contains=" ").exists()
    form = ExportForm(request.POST or None, initial={"format": "trec_zip" if has_spaces else "trec"})
    if form.is_valid():
        with failures_on(form):
            return qrels_download(export_qrels(project=project, **form.cleaned_data))
    labelled = project.freezes.exists() or any(
        model.objects.filter(rubric__project=project).exists() for model in (Label, Ruling)
    )
    exports = project.exports.select_related("freeze").order_by("-pk")[:10]
    context = {
        "form": form,
        "formats": FORMATS,
        "labelled": labelled,
        "exports": [(file, FORMATS[file.format].title, SOURCES[file.source]) for file in exports],
        "sealed": withheld_pairs(project).count(),
        "sample_waits": project.label_requests.filter(reason=Reason.SAMPLE, missing__gt=0).exists(),
    }
    return render(request, "evaluation/exports/export.html", context)


@lead_page
def export_counts(request: ProjectRequest, project: Project) -> HttpResponse:
    """Counting reads every label, so the page doesn't wait for it."""

    counts = qrels_counts(project)
    withheld = JudgeLabel.objects.filter(freeze=OuterRef("pk"), released=False).values("freeze")
    freezes = (
        project.freezes.select_related("fingerprint__judge")
        .annotate(withheld=Subquery(withheld.annotate(count=Count("pk")).values("count")))
        .order_by("-pk")
    )
    context = {
        "counts": counts,
        "total": sum(counts.values()),
        "freezes": freezes,
        "labels": count_labels(project),
    }
    return render(request, "evaluation/exports/export_counts.html", context)


urlpatterns = [
    path("projects/<slug:project>/export/", export, name="export"),
    path("projects/<slug:project>/export/counts/", export_counts, name="export-counts"),
]
