"""Loads files into a project. Every file is read and checked before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from core.steps import OnStep
from core.wording import counted
from labelling.actions.bulk import atomic_if_small
from labelling.actions.store_documents import store_documents
from labelling.actions.store_queries import store_queries
from labelling.formats.cells import refuse_repeats
from labelling.formats.documents import document_batches
from labelling.formats.labels import LabelFile
from labelling.formats.options import ReadOptions
from labelling.formats.queries import read_queries
from labelling.formats.runs import RunFile
from labelling.models.project import Project

CHECKING = "Checking every row"


@dataclass
class Loaded:
    kind: str
    read: int
    new: int = 0
    changed: int = 0
    # The runs, raters or recorded judges that the files held.
    names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        read = counted(self.read, self.kind.replace("ies", "y").removesuffix("s"), self.kind)
        if self.read and not (self.new or self.changed):
            return f"Read {read}, and nothing changed."
        return f"Loaded {read}: {self.new:,} new, {self.changed:,} changed."


def load_queries(*, project: Project, paths: Sequence[Path], options: ReadOptions) -> Loaded:
    queries = pl.concat(
        read_queries(path, options=options).with_columns(file=pl.lit(path.name)) for path in paths
    )
    queries = queries.unique(pl.exclude("file"), keep="first", maintain_order=True)
    refuse_repeats(queries, ["query"], "Query")
    stored = store_queries(project=project, frame=queries)
    return Loaded("queries", queries.height, stored.new, stored.changed)


def load_documents(
    *, project: Project, paths: Sequence[Path], options: ReadOptions, on_step: OnStep
) -> Loaded:
    """Loads files of documents.

    Checked batches wait on disk, so that memory doesn't grow with the documents' text.
    """
    with TemporaryDirectory() as folder:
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
        loaded, done, stale = Loaded("documents", documents.height), 0, 0
        with atomic_if_small(documents.height):
            for part in spooled:
                batch = pl.read_ipc(part.read_bytes())
                stored = store_documents(project=project, frame=batch)
                loaded.new += stored.new
                loaded.changed += stored.changed
                stale += stored.stale_labels
                done += batch.height
                on_step("Storing the documents", min(done, documents.height), documents.height)
    if stale:
        loaded.notes.append(f"Labels that went stale because their document's text changed: {stale:,}.")
    return loaded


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
        new_documents += store_documents(project=project, frame=file.documents, replace=False).new
    counts = {"Queries": new_queries, "Documents": new_documents}
    return [f"{kind} that came with them and were new: {count:,}." for kind, count in counts.items() if count]
