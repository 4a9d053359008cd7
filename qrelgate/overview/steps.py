"""The main job as a list, with how each step stands."""

from dataclasses import dataclass
from enum import StrEnum

from core.wording import counted
from qrelgate.overview.position import Position


class Stage(StrEnum):
    RUBRIC = "Choose a rubric"
    LOAD = "Load documents and runs"
    POOL = "Pool the top results"
    JUDGE = "Add a judge"
    PEOPLE = "People label"
    CALIBRATE = "Calibrate the judge"
    JUDGE_LABELS = "The frozen judge labels the pool"
    COMPARE = "Compare the systems"
    EXPORT = "Export qrels"


@dataclass(frozen=True)
class Step:
    stage: Stage
    page: str
    done: bool
    state: str


def steps(at: Position) -> list[Step]:
    """A project with no judge isn't shown a judge's steps."""
    size, rubric, status = at.project.pool_size, at.rubric, at.status
    loaded = [
        counted(at.held.documents, "document"),
        counted(at.runs, "run"),
        counted(at.held.queries, "query", "queries"),
    ]
    pooled = f"{counted(size, 'pair')}, from each run's top {at.project.pool_depth}" if size else "Not yet"
    wanted = f", and {at.labels_missing:,} more in the queue" if at.labels_missing else ""
    return [
        Step(Stage.RUBRIC, "rubric", True, f"Version {rubric.version}: {', '.join(rubric.grade_names)}"),
        Step(Stage.LOAD, "data", not at.not_loaded, ", ".join(loaded)),
        Step(Stage.POOL, "data", size > 0, pooled),
        Step(
            Stage.JUDGE,
            "judges",
            bool(at.judges),
            ", ".join(at.judges) or "Optional: it saves work on a large pool",
        ),
        Step(
            Stage.PEOPLE,
            "queue",
            at.frozen
            or at.labelled
            or bool(status and (status.is_due or (status.look and not status.progress))),
            counted(at.held.labels, "label") + wanted,
        ),
        *(_judge_steps(at) if at.judges else []),
        Step(Stage.COMPARE, "evaluations", at.compared, "Did search get better?"),
        Step(Stage.EXPORT, "export", at.exported, "For trec_eval, Quepid, OpenSearch and others"),
    ]


def _judge_steps(at: Position) -> list[Step]:
    status = at.status
    verdict = status and f"{status.calibration.fingerprint.judge}: {status.label.lower()}"
    judged = f"{at.judged:,} of {counted(at.project.pool_size, 'pair')}" if at.judged else "Not yet"
    return [
        Step(Stage.CALIBRATE, "calibrations", at.frozen, verdict or "Not yet"),
        Step(Stage.JUDGE_LABELS, "judges", at.labelled_by_judge, judged),
    ]
