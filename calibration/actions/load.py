from collections.abc import Sequence
from pathlib import Path

from calibration.actions.load_labels import load_labels
from core.errors import BadInput
from core.steps import OnStep, unwatched
from labelling.actions.load import CHECKING, Loaded, load_documents, load_queries
from labelling.actions.load_runs import load_runs
from labelling.formats.options import DEFAULTS, ReadOptions
from labelling.models.project import Project


def load_files(
    *,
    project: Project,
    kind: str,
    paths: Sequence[Path],
    options: ReadOptions = DEFAULTS,
    annotator: str | None = None,
    made_by: str | None = None,
    run_name: str | None = None,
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
    if kind == "queries":
        return load_queries(project=project, paths=paths, options=options)
    if kind == "documents":
        return load_documents(project=project, paths=paths, options=options, on_step=on_step)
    return load_runs(project=project, paths=paths, options=options, run_name=run_name, on_step=on_step)
