"""Loads files into a project. Every file is read and checked before anything is stored.

People's labels are stored as theirs, and a model's become a recorded judge. A large upload loads as a job.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from django.urls import reverse

from calibration.judges.actions import create_recorded_judge
from core.errors import BadInput
from core.limits import MB
from core.scratch import scratch_folder
from core.steps import OnStep, unwatched
from core.wording import counted
from jobs.actions import start_job
from jobs.models import Job
from jobs.work import Work
from labelling.corpus.bulk import atomic_if_small
from labelling.corpus.runs import has_results
from labelling.projects.models import Project
from loading.formats.cells import refuse_repeats
from loading.formats.documents import document_batches
from loading.formats.labels import LabelFile
from loading.formats.options import DEFAULTS, ReadOptions
from loading.formats.queries import read_queries
from loading.formats.runs import RunFile
from loading.uploads.checks import check_labels, check_runs
from loading.uploads.documents import insert_new_documents, plan_documents, store_documents, update_documents
from loading.uploads.files import discard_upload, upload_paths
from loading.uploads.models import Upload
from loading.uploads.queries import store_queries
from loading.uploads.storing import store_labels, store_run

CHECKING = "Checking every row"

AT_ONCE_BYTES = 2 * MB


@dataclass
class Loaded:
    kind: str
    read: int
    new: int = 0
    changed: int = 0
    # The runs, raters or recorded judges that the files held.
    names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels_lost: int = 0

    @property
    def summary(self) -> str:
        read = counted(self.read, self.kind.replace("ies", "y").removesuffix("s"), self.kind)
        if self.read and not (self.new or self.changed):
            return f"Read {read}, and nothing changed."
        return f"Loaded {read}: {self.new:,} new, {self.changed:,} changed."


def load_files(
    *,
    project: Project,
    kind: str,
    paths: Sequence[Path],
    options: ReadOptions = DEFAULTS,
    annotator: str | None = None,
    made_by: str | None = None,
    run_name: str | None = None,
    replace: bool = False,
    keep_labels: bool = False,
    ask_again: bool = False,
    on_step: OnStep = unwatched,
) -> Loaded:
    """Loads queries, documents, runs or labels. If one file is at fault, nothing of any is stored."""
    if run_name is not None and kind != "runs":
        raise BadInput(f"A name is given for a run, not for {kind}.")
    on_step(CHECKING, 0, 0)
    if kind == "labels":
        return load_labels(
            project=project,
            paths=paths,
            options=options,
            annotator=annotator,
            made_by=made_by,
            on_step=on_step,
        )
    if annotator is not None or made_by is not None:
        raise BadInput(f"An annotator and a maker are given for labels, not for {kind}.")
    how = {"replace": replace, "keep_labels": keep_labels}
    if kind == "queries":
        return load_queries(project=project, paths=paths, options=options, ask_again=ask_again, **how)
    if kind == "documents":
        return load_documents(project=project, paths=paths, options=options, on_step=on_step, **how)
    return load_runs(project=project, paths=paths, options=options, run_name=run_name, on_step=on_step)


def load_queries(*, project: Project, paths: Sequence[Path], options: ReadOptions, **how: bool) -> Loaded:
    queries = pl.concat(
        read_queries(path, options=options).with_columns(file=pl.lit(path.name)) for path in paths
    )
    queries = queries.unique(pl.exclude("file"), keep="first", maintain_order=True)
    refuse_repeats(queries, ["query"], "Query")
    stored = store_queries(project=project, frame=queries, **how)
    notes = stored.labels_lost.notes + stored.notes
    return Loaded("queries", queries.height, stored.new, stored.changed, [], notes, stored.labels_lost.count)


def load_documents(
    *, project: Project, paths: Sequence[Path], options: ReadOptions, on_step: OnStep, **how: Any
) -> Loaded:
    """Loads files of documents.

    Checked batches wait on disk, so that memory doesn't grow with the documents' text.
    """
    with scratch_folder() as folder:
        spooled: list[Path] = []
        versions = []
        for path in paths:
            for batch in document_batches(path, options=options):
                spooled.append(Path(folder, str(len(spooled))))
                batch.write_ipc(spooled[-1])
                versions.append(batch.select("document", pl.col("fields").hash(), file=pl.lit(path.name)))
                on_step(CHECKING, sum(map(len, versions)), 0)
        documents = pl.concat(versions).unique(["document", "fields"], keep="first")
        refuse_repeats(documents, ["document"], "Document")
        first = pl.concat(versions)["document"].is_first_distinct()

        def frames() -> Iterator[pl.DataFrame]:
            done = 0
            for part in spooled:
                batch = pl.read_ipc(part.read_bytes())
                yield batch.filter(first.slice(done, batch.height))
                done += batch.height
                on_step("Storing the documents", min(done, documents.height), documents.height)

        with (
            plan_documents(project=project, frames=frames(), **how) as plan,
            atomic_if_small(documents.height),
        ):
            insert_new_documents(plan)
            update_documents(plan)
    notes = plan.labels_lost.notes + plan.notes
    return Loaded("documents", documents.height, plan.new, plan.changed, [], notes, plan.labels_lost.count)


def store_included_text(
    *, project: Project, files: Sequence[RunFile | LabelFile], keys: Sequence[dict[str, str]]
) -> list[str]:
    """Stores query and document text that came in a file of results or labels.

    It fills in what the project lacks, and overwrites nothing.
    """
    new_queries = new_documents = 0
    for file, renamed in zip(files, keys, strict=True):
        if file.queries.height:
            loaded = [*project.queries.exclude(text="").values_list("key", flat=True), *renamed]
            queries = file.queries.filter(~pl.col("query").is_in(loaded))
            store_queries(project=project, frame=queries)
            new_queries += queries.height
        new_documents += store_documents(project=project, frame=file.documents, only_new=True).new
    counts = {"Queries": new_queries, "Documents": new_documents}
    return [f"{kind} that came with them and were new: {count:,}." for kind, count in counts.items() if count]


def load_runs(
    *,
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions,
    run_name: str | None,
    on_step: OnStep,
) -> Loaded:
    checked = check_runs(project=project, paths=paths, options=options, run_name=run_name)
    loaded = Loaded("runs", len(checked.runs), names=list(checked.runs), notes=checked.notes)
    with atomic_if_small(sum(results.height for results, _ in checked.runs.values())):
        loaded.notes += store_included_text(project=project, files=checked.files, keys=checked.keys)
        for done, (name, (results, file)) in enumerate(checked.runs.items()):
            on_step("Storing the runs", done, len(checked.runs))
            earlier = project.runs.filter(name=name).first()
            if earlier is None or not has_results(earlier, results):
                store_run(project=project, name=name, frame=results, source={"file": file})
                loaded.new += earlier is None
                loaded.changed += earlier is not None
                loaded.notes += [f"{name} took the place of the run of that name."] if earlier else []
    return loaded


def load_labels(
    *,
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions,
    annotator: str | None,
    made_by: str | None,
    on_step: OnStep,
) -> Loaded:
    checked = check_labels(
        project=project, paths=paths, options=options, annotator=annotator, made_by=made_by
    )
    frame = checked.frame
    loaded = Loaded(
        "labels", frame.height, names=frame["rater"].unique().sort().to_list(), notes=checked.notes
    )
    on_step("Storing the labels", 0, 0)
    with atomic_if_small(frame.height):
        if made_by == "model":
            _record_judges(project, frame.drop_nulls("grade"), loaded)
        loaded.notes += store_included_text(project=project, files=checked.files, keys=checked.keys)
        if made_by != "model":
            stored = store_labels(project=project, frame=frame, on_step=on_step)
            loaded.new, loaded.changed = stored.new, stored.changed
            if stored.outdated:
                loaded.notes.append(
                    f"Labels not brought back, as they have since been changed, or their text has: "
                    f"{stored.outdated:,}."
                )
    return loaded


def _record_judges(project: Project, frame: pl.DataFrame, loaded: Loaded) -> None:
    loaded.names = []
    earlier = set(project.judges.values_list("pk", flat=True))
    for (name,), labels in frame.group_by("rater", maintain_order=True):
        judge = create_recorded_judge(
            project=project, name=str(name), frame=labels.select("query", "document", "grade")
        )
        loaded.new += 0 if judge.pk in earlier else labels.height
        loaded.names.append(judge.name)
        loaded.notes.append(
            f"{judge.name} is a recorded judge. Its labels count once it passes a calibration."
        )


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
