"""One grade for each labelled pair: the lead's ruling, else the people's median, else the frozen judge's."""

import polars as pl

from calibration.models.judge_label import JudgeLabel
from labelling.models.project import Project
from labelling.selectors.frames import frame_of
from labelling.selectors.grades import people_medians, with_whole_grades
from labelling.selectors.scale import same_scale_rubrics


def project_qrels(project: Project, *, source: str = "all") -> pl.DataFrame:
    """Columns: pair, query, document, grade, source, raters, freeze; ordered by query and document.

    `people` leaves the judge out, and `judge` gives its grade also where people labelled.
    """
    return with_whole_grades(project, _grades(project, source))


def freeze_qrels(project: Project, freeze: int) -> pl.DataFrame:
    """Columns: pair, query, document, grade, freeze. One freeze's, also where a newer one has labelled."""
    return with_whole_grades(project, _judge_labels(project, pk=freeze))


def qrels_counts(project: Project) -> dict[str, int]:
    """How many of the qrels come from a `ruling`, from `people` and from the `judge`."""
    return count_sources(_grades(project, "all"))


def count_sources(qrels: pl.DataFrame) -> dict[str, int]:
    return {"ruling": 0, "people": 0, "judge": 0} | dict(qrels["source"].value_counts().iter_rows())


def _grades(project: Project, source: str) -> pl.DataFrame:
    people = people_medians(project, [] if source == "judge" else None)
    if source == "people":
        return people.with_columns(freeze=pl.lit(None, pl.Int64))
    judged = (
        _judge_labels(project)
        .join(people, on="pair", how="anti")
        .sort("freeze")
        .unique("pair", keep="last")
        .with_columns(source=pl.lit("judge"), raters=pl.lit([], pl.List(pl.String)))
    )
    return pl.concat([people, judged], how="diagonal_relaxed")


def _judge_labels(project: Project, **only: int) -> pl.DataFrame:
    """The rows of `counting()`. Taking the stale ones away spares a visit to every document."""
    freezes = project.freezes.filter(fingerprint__rubric__in=same_scale_rubrics(project), **only)
    labels = JudgeLabel.objects.filter(freeze__in=list(freezes.values_list("pk", flat=True)))
    key = {"pair": ("pair", pl.Int64), "freeze": ("freeze", pl.Int64)}
    # First, so that a stale label that is replaced meanwhile can't slip through.
    stale = frame_of(labels.stale(), **key)
    return frame_of(labels.released(), **key, grade=("grade", pl.Int8)).join(stale, on=list(key), how="anti")
