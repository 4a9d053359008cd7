"""Loading what was uploaded: at once if it is small, and otherwise as a job."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse

from calibration.actions.load import load_files
from core.errors import BadInput
from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.actions.load import Loaded
from labelling.formats.limits import MB
from labelling.formats.options import ReadOptions
from labelling.models.upload import Upload
from labelling.uploads import discard_upload, upload_paths

AT_ONCE_BYTES = 2 * MB


def load_upload(
    *, upload: Upload, options: ReadOptions, annotator: str | None, made_by: str | None
) -> Loaded | Job:
    settings = {"annotator": annotator, "made_by": made_by}
    if upload.size <= AT_ONCE_BYTES:
        return _load(upload, options=options, **settings)
    return start_job(
        task=load_in_background,
        scope=upload.project.slug,
        key=f"upload-{upload.pk}",
        title=f"Load {upload.kind}",
        arguments={"upload": upload.pk, "options": asdict(options), "settings": settings},
        done_url=reverse("data", args=[upload.project.slug]),
        runs_to_end=True,
    )


def load_in_background(work: Work) -> dict[str, Any]:
    upload = Upload.objects.filter(pk=work.arguments["upload"]).first()
    if upload is None:
        raise BadInput(
            "The files are not kept any more. Upload them again: what is already loaded won't double."
        )
    loaded = _load(
        upload,
        options=ReadOptions(**work.arguments["options"]),
        on_step=lambda step, done, total: work.report(done, total, step=step),
        **work.arguments["settings"],
    )
    return asdict(loaded) | {"summary": " ".join([loaded.summary, *loaded.notes])}


def _load(upload: Upload, **settings: Any) -> Loaded:
    with upload_paths(upload) as paths:
        loaded = load_files(project=upload.project, kind=upload.kind, paths=paths, **settings)
    discard_upload(upload)
    return loaded
