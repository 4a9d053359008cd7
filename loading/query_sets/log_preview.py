"""The page that shows how an uploaded query log is read, and then draws a sample from it."""

from pathlib import Path
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.errors import Failure
from core.forms import Form
from labelling.projects.access import ProjectRequest
from loading.formats.logs import read_query_log
from loading.formats.options import AmbiguousFile, ReadOptions
from loading.query_sets.actions import USUAL_SIZE, sample_query_log, with_strata
from loading.uploads.file_form import file_forms
from loading.uploads.files import discard_upload, upload_paths
from loading.uploads.models import Upload
from loading.uploads.preview import ROWS, Preview


class DrawForm(Form):
    size = forms.IntegerField(label="Queries", initial=USUAL_SIZE)
    seed = forms.IntegerField(initial=0)


def log_preview(request: ProjectRequest, upload: Upload) -> HttpResponse:
    project = upload.project
    if "discard" in request.POST:
        discard_upload(upload)
        return redirect("query-sets", project.slug)
    form, doubt = DrawForm(request.POST or None), None
    with upload_paths(upload) as paths:
        (file,) = file_forms(upload.kind, paths, request.POST)
        options = file.layout.options
        context: dict[str, Any] = {"upload": upload, "form": form, "files": [file]}
        try:
            if file.layout.problem:
                context["problem"] = file.layout.problem
            elif "load" in request.POST and form.is_valid():
                record = sample_query_log(
                    project=project, path=paths[0], options=options, by=request.member, **form.cleaned_data
                )
                discard_upload(upload)
                return redirect("query-set", project.slug, record.pk)
            else:
                context["preview"] = _preview(paths[0], options)
        except AmbiguousFile as asked:
            context["doubt"] = doubt = asked
        except Failure as failure:
            context["problem"] = str(failure)
    file.ask(doubt)
    return render(request, "loading/query_sets/log_preview.html", context)


def _preview(path: Path, options: ReadOptions) -> Preview:
    log = with_strata(read_query_log(path, options))
    top = log.head(ROWS).select("text", "searches", "stratum").rows()
    return Preview(
        f"Searches: {log['searches'].sum():,}. Different queries: {log.height:,}.",
        ["query", "searches", "stratum"],
        [[text, f"{searches:,}", stratum] for text, searches, stratum in top],
    )
