"""How far a project has come, and the main job as a list of steps."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, OuterRef

from calibration.gate.models import Verdict
from calibration.gate.status import JudgeStatus, due_calibrations, status_of
from calibration.pool_labelling.selectors import labels_in_force, withheld_labels
from core.wording import counted
from evaluation.comparisons.status import statuses_of
from jobs.models import ACTIVE, Job
from labelling.annotating.models import Label
from labelling.corpus.selectors import loaded_counts, run_outside_pool
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.queue.selectors import queue_progress

# Whether people have labelled the whole pool is read off this many of its best-ranked pairs.
TOP_OF_POOL = 5000


class Position:
    def __init__(self, project: Project) -> None:
        self.project, self.rubric = project, project.rubric
        self.held, self.runs = loaded_counts(project), project.runs.count()
        self.unpooled_run = run_outside_pool(project)
        self.people = project.members.filter(removed_at=None, set_aside_at=None).count()
        self.labels_missing = max((part.labels_missing for part in queue_progress(project)), default=0)
        in_use = project.judges.filter(archived=False)
        self.judges = list(dict.fromkeys(in_use.order_by("-pk").values_list("name", flat=True)))
        self.status = self._furthest_status()
        self.due = next(iter(due_calibrations([project])), None)
        self.frozen = self.status is not None and self.status.verdict == Verdict.PASS
        self.freeze = self.status.freeze if self.status else None
        self.judged = (
            labels_in_force(self.freeze) - withheld_labels(self.freeze).count()
            if self.freeze and not self.freeze.discredited
            else 0
        )
        self.labelled_by_judge = 0 < project.pool_size <= self.judged
        self.labelled = self.labelled_by_judge or self._labelled_by_people()
        self.job = Job.objects.filter(scope=project.slug, state__in=ACTIVE).first()
        self.comparison = next(iter(statuses_of(project, project.evaluations.all()[:1])), None)
        self.compared = self.labelled and self._evaluation_is_current()
        self.exported = project.exports.exists()

    @property
    def not_loaded(self) -> list[str]:
        """Runs come before queries, since they often bring their queries with them."""
        loaded = {"documents": self.held.documents, "runs": self.runs, "queries": self.held.queries}
        return [kind for kind, there in loaded.items() if not there]

    def is_tried(self, judge: str) -> bool:
        return self.project.calibrations.filter(fingerprint__judge__name=judge).exists()

    def _furthest_status(self) -> JudgeStatus | None:
        """The newest calibration, unless an older freeze still stands or has been suspended since."""
        in_use = self.project.calibrations.exclude(fingerprint__judge__archived=True, freeze=None)
        newest_first = in_use.order_by("-pk")
        frozen = newest_first.filter(freeze__in=self.project.freezes.standing()).first()
        if frozen and (status := status_of(frozen)).verdict != Verdict.OUT_OF_DATE:
            return status
        newest = newest_first.first()
        if newest is None:
            return None
        fallen_since = self.project.freezes.suspended(after=newest.created_at)
        return status_of(newest_first.filter(freeze__in=fallen_since).first() or newest)

    def _labelled_by_people(self) -> bool:
        if not 0 < self.project.pool_size <= self.held.labels:
            return False
        top = self.project.pairs.pooled().order_by("rank").values("pk")[:TOP_OF_POOL]
        answered = Label.objects.standing().filter(pair=OuterRef("pk"), member__is_counted=True)
        return not Pair.objects.filter(~Exists(answered), pk__in=top).exists()

    def _evaluation_is_current(self) -> bool:
        """Its verdict still holds, and no run has come since."""
        if self.comparison is None or self.comparison.out_of_date:
            return False
        return not self.project.runs.filter(created_at__gt=self.comparison.evaluation.created_at).exists()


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
