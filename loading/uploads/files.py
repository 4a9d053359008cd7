"""Writes uploaded files to disk, where the file readers expect them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.utils import timezone

from core.errors import BadInput
from core.limits import MB, UPLOAD_BYTES
from core.scratch import scratch_folder
from labelling.projects.models import Project
from loading.uploads.models import Upload

KEPT_FOR = timedelta(days=1)
NAME_BYTES = 255


@contextmanager
def on_disk(file: File[Any]) -> Iterator[Path]:
    """Keeps an upload on disk until the block ends.

    It keeps its own name, which errors and runs are named after.
    """
    with scratch_folder() as folder:
        yield _write(folder, _name(file), file.chunks())


def keep_upload(*, project: Project, kind: str, files: Sequence[File[Any]]) -> Upload:
    size = sum(file.size for file in files)
    if size > UPLOAD_BYTES:
        raise BadInput(
            f"An upload holds at most {UPLOAD_BYTES // MB:,} MB. Gzip the file, or use qrelgate load."
        )
    names = [_name(file) for file in files]
    if len(set(names)) < len(names):
        raise BadInput("Two of the files have the same name. Rename one.")
    for abandoned in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard_upload(abandoned)
    upload = Upload.objects.create(project=project, kind=kind, names=names, size=size)
    for place, file in enumerate(files):
        for content in file.chunks(4 * MB):
            upload.parts.create(file=place, content=content)
    return upload


@contextmanager
def upload_paths(upload: Upload) -> Iterator[list[Path]]:
    parts = upload.parts.order_by("pk").values_list("content", flat=True)
    with scratch_folder() as folder:
        yield [
            _write(Path(folder, str(place)), name, parts.filter(file=place).iterator(1))
            for place, name in enumerate(upload.names)
        ]


def discard_upload(upload: Upload) -> None:
    for part in list(upload.parts.values_list("pk", flat=True)):
        upload.parts.filter(pk=part).delete()
    upload.delete()


def _name(file: File[Any]) -> str:
    name = file.name or ""
    if (
        name != Path(name).name
        or name == ".."
        or not name.isprintable()
        or not 0 < len(name.encode()) <= NAME_BYTES
    ):
        raise BadInput(f"A file's name is one line of at most {NAME_BYTES} bytes, with no folder.")
    return name


def _write(folder: Path, name: str, parts: Iterable[bytes | memoryview]) -> Path:
    folder.mkdir(exist_ok=True)
    with (folder / name).open("wb") as stream:
        stream.writelines(parts)
    return folder / name
