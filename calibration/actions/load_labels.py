"""Loading labels. People's are stored as theirs, and a model's become a recorded judge."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from calibration.actions.judges import create_recorded_judge
from calibration.selectors.label_files import check_labels
from core.steps import OnStep
from labelling.actions.bulk import atomic_if_small
from labelling.actions.load import Loaded, store_included_text
from labelling.actions.store_labels import store_labels
from labelling.formats.options import ReadOptions
from labelling.models.project import Project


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
                    f"Labels not brought back, as they have since been changed or gone stale: "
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
