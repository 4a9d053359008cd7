"""The facts that say how far a project has come."""

from django.db.models import Exists, OuterRef

from calibration.models.calibration import Verdict
from calibration.selectors.due import due_calibrations
from calibration.selectors.judge_status import JudgeStatus, status_of
from calibration.selectors.pool_labels import job_key, labels_in_force, withheld_labels
from jobs.models import ACTIVE, Job
from labelling.models.label import Label
from labelling.models.pair import Pair
from labelling.models.project import Project
from labelling.selectors.loaded import loaded_counts, run_outside_pool
from labelling.selectors.queue import queue_progress
from labelling.selectors.recent import recent_labels

# Whether people have labelled the whole pool is read off this many of its best-ranked pairs.
TOP_OF_POOL = 5000


class Position:
    def __init__(self, project: Project) -> None:
        self.project, self.rubric = project, project.rubric
        self.held, self.runs = loaded_counts(project), project.runs.count()
        self.unpooled_run = run_outside_pool(project)
        self.people = project.members.filter(removed_at=None, set_aside_at=None).count()
        self.labels_missing = max((part.labels_missing for part in queue_progress(project)), default=0)
        self.judges = list(dict.fromkeys(project.judges.order_by("-pk").values_list("name", flat=True)))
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
        self.evaluation = project.evaluations.first()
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
        newest_first = self.project.calibrations.order_by("-pk")
        frozen = newest_first.filter(freeze__isnull=False, freeze__suspended_at=None).first()
        if frozen and (status := status_of(frozen)).verdict != Verdict.OUT_OF_DATE:
            return status
        newest = newest_first.first()
        if newest is None:
            return None
        return status_of(newest_first.filter(freeze__suspended_at__gt=newest.created_at).first() or newest)

    def _labelled_by_people(self) -> bool:
        if not 0 < self.project.pool_size <= self.held.labels:
            return False
        top = self.project.pairs.pooled().order_by("rank").values("pk")[:TOP_OF_POOL]
        answered = Label.objects.current().filter(pair=OuterRef("pk"), member__set_aside_at=None)
        return not Pair.objects.filter(~Exists(answered), pk__in=top).exists()

    def _evaluation_is_current(self) -> bool:
        """No run has come since, and nothing from whoever labelled the pool."""
        if self.evaluation is None:
            return False
        made = self.evaluation.created_at
        if self.project.runs.filter(created_at__gt=made).exists():
            return False
        if self.freeze and self.labelled_by_judge:
            labelling = Job.objects.filter(scope=self.project.slug, key=job_key(self.freeze))
            return not labelling.filter(ended__gt=made).exists()
        return not recent_labels(self.rubric).filter(created_at__gt=made).exists()
