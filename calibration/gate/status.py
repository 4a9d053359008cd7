"""A judge's status with the gate, in words that every interface shares."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from calibration.gate.models import Calibration, Freeze, Look, Sample, SamplePair, Verdict
from calibration.gate.rules import LOOKS
from calibration.gate.samples import SampleProgress, absent_pairs, sample_progress
from calibration.judges.models import Judge
from calibration.judges.selectors import fingerprint_changes
from core.errors import Refused
from core.wording import counted
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.queue.models import LabelRequest, Reason
from labelling.team.models import Member

LABELS_ARE_IN = "Labels are in"

GROWTH_PAIRS = 100
AGAIN = "Calibrate it again: the people's labels are used again where they still count."
PAIRS_MOVED = "Pairs of its sample left the pool or came back, so the next calibration is a further attempt."
LABELLED = "The labels that it was waiting for are in."
ADVICE = {
    Verdict.PASS: "It is frozen, and may label the pool.",
    Verdict.FAIL: "Improve its prompt on the practice set, or try a stronger model. "
    "Each further judge on this sample must pass more clearly.",
    Verdict.PEOPLE_DISAGREE: "Talk over the disputed pairs, mend the rubric, and calibrate again.",
}


def due_calibrations(projects: QuerySet[Project] | list[Project]) -> list[Calibration]:
    """Each waits only for a lead: a project's newest calibration, or a freeze's check on a grown pool."""
    project = OuterRef("project")
    wanted = LabelRequest.objects.filter(project=project, reason=Reason.SAMPLE, missing__gt=0)
    newer = Calibration.objects.filter(project=project, pk__gt=OuterRef("pk"))
    growth = Sample.objects.filter(project=project, after_round=OuterRef("freeze__checked_round"))
    drawn = SamplePair.objects.filter(sample=OuterRef("sample")).order_by("-position")
    standing = Freeze.objects.standing()
    unfinished = Q(~Exists(newer), verdict=Verdict.MORE_LABELS) | Q(Exists(growth), freeze__in=standing)
    found = (
        Calibration.objects.filter(unfinished, ~Exists(wanted), project__in=projects, voided="")
        .filter(fingerprint__judge__archived=False)
        .annotate(looks_taken=Count("looks"), last_drawn=Subquery(drawn.values("position")[:1]))
        .select_related("project", "fingerprint__judge")
        .order_by("-pk")
    )
    # A sample that the pool couldn't fill waits for a larger pool.
    return [
        calibration
        for calibration in found
        if calibration.verdict == Verdict.PASS
        or (calibration.last_drawn or 0) + 1 >= LOOKS[calibration.looks_taken]
    ]


@dataclass(frozen=True)
class JudgeStatus:
    """What a calibration means today. A suspension or a grown pool overtakes its stored verdict."""

    calibration: Calibration
    verdict: Verdict
    sentence: str
    advice: str
    look: Look | None
    freeze: Freeze | None
    # What people are labelling, while the verdict waits on them.
    progress: SampleProgress | None = None

    @property
    def is_due(self) -> bool:
        """People have done their part, and it goes on as soon as a lead says so."""
        if self.progress is None or self.progress.waiting:
            return False
        return ready_for_growth_check(self.progress) if self.freeze else not self.progress.pool_lacks

    @property
    def label(self) -> str:
        return LABELS_ARE_IN if self.is_due else self.verdict.label

    def as_dict(self) -> dict[str, Any]:
        decision = self.look.decision if self.look else {}
        return {
            "id": self.calibration.pk,
            "judge": self.calibration.fingerprint.judge.name,
            "verdict": self.verdict.value,
            "n": decision.get("n", 0),
            **{name: decision.get(name) for name in ("kappa_people", "kappa_judge", "lower", "upper")},
            "attempt": self.calibration.attempt,
            "sentence": self.sentence,
            "advice": self.advice,
            "labels_missing": self.progress.labels_missing if self.progress else 0,
            "freeze": self.freeze.pk if self.freeze else None,
            "voided": self.calibration.voided,
        }


def is_suspended() -> Exists:
    """Returns the condition that a calibration's freeze is suspended."""
    return Exists(Freeze.objects.suspended().filter(calibration=OuterRef("pk")))


def valid_freeze(judge: Judge) -> Freeze | None:
    freezes = Freeze.objects.standing().filter(fingerprint__judge=judge).order_by("-pk")
    return next((freeze for freeze in freezes if not fingerprint_changes(freeze.fingerprint)), None)


@dataclass(frozen=True)
class PoolTurnover:
    """How the pool differs from the one on which people last checked a freeze."""

    then: int
    now: int
    stayed: int

    @property
    def has_shrunk(self) -> bool:
        return 3 * (self.then - self.stayed) >= self.then > 0

    @property
    def needs_check(self) -> bool:
        return self.has_shrunk or 3 * (self.now - self.stayed) >= self.now


def pool_turnover(freeze: Freeze) -> PoolTurnover:
    size, shrunk_in = Project.objects.values_list("pool_size", "pool_shrunk_in").get(pk=freeze.project_id)
    stayed = freeze.checked_size
    if shrunk_in > freeze.checked_round:
        stayed = Pair.objects.filter(project=freeze.project_id, pooled_in__lte=freeze.checked_round).count()
    return PoolTurnover(freeze.checked_size, size, stayed)


def has_outgrown(freeze: Freeze) -> bool:
    """Whether a third of today's pool is new to the freeze, or a third of its pool has left."""
    return pool_turnover(freeze).needs_check


def lost_pairs(calibration: Calibration) -> str:
    """Says so if a calibration that didn't pass was tried on other pairs than its sample has today."""
    tried = calibration.attempt is not None and calibration.verdict != Verdict.PASS
    return PAIRS_MOVED if tried and calibration.absent_pairs != absent_pairs(calibration.sample) else ""


def ready_for_growth_check(progress: SampleProgress) -> bool:
    """A small pool may have fewer new pairs than the check asks for, and then all of them are used."""
    return bool(progress.rows) and not progress.waiting


def latest_calibration(judge: Judge) -> Calibration | None:
    return judge.project.calibrations.filter(fingerprint__judge__name=judge.name).order_by("pk").last()


def why_not_frozen(judge: Judge) -> str:
    calibration = latest_calibration(judge)
    if calibration is None:
        return "It has never been calibrated."
    if calibration.fingerprint.judge_id != judge.pk:
        return f"It has been edited since its last calibration. {AGAIN}"
    status = status_of(calibration)
    return f"{status.sentence} {status.advice}"


def status_of(calibration: Calibration) -> JudgeStatus:
    look, freeze = calibration.looks.last(), Freeze.objects.filter(calibration=calibration).first()
    verdict = Verdict(calibration.verdict)

    def status(
        verdict: Verdict, sentence: str, advice: str, progress: SampleProgress | None = None
    ) -> JudgeStatus:
        return JudgeStatus(calibration, verdict, sentence, advice, look, freeze, progress)

    def waiting(sentence: str, progress: SampleProgress) -> JudgeStatus:
        found = status(Verdict.MORE_LABELS, sentence, _what_is_missing(progress), progress)
        if found.is_due:
            return status(Verdict.MORE_LABELS, LABELLED, _how_to_go_on(progress), progress)
        return found

    if freeze and freeze.suspended_at:
        return status(Verdict.SUSPENDED, f"Its freeze is suspended. {freeze.suspension}", AGAIN)
    if (
        cause := calibration.voided
        or lost_pairs(calibration)
        or " ".join(fingerprint_changes(calibration.fingerprint))
    ):
        return status(Verdict.OUT_OF_DATE, f"This calibration is out of date. {cause}", AGAIN)
    if freeze and (turnover := pool_turnover(freeze)).needs_check:
        checks = freeze.project.samples.filter(after_round=freeze.checked_round)
        sample = checks.filter(whole_pool=turnover.has_shrunk).first()
        what = "lost a third of its pairs" if turnover.has_shrunk else "grown by half"
        grown = f"The pool has {what} since people last checked this judge, so they must do so again."
        if sample is None:
            return status(Verdict.MORE_LABELS, grown, "Calibrate it again, which queues those pairs.")
        return waiting(grown, sample_progress(sample, GROWTH_PAIRS))
    if verdict == Verdict.MORE_LABELS:
        progress = sample_progress(calibration.sample, LOOKS[look.index + 1 if look else 0])
        sentence = (
            calibration.sentence or f"The first look needs {LOOKS[0]} pairs, each labelled by two people."
        )
        return waiting(sentence, progress)
    return status(verdict, calibration.sentence, ADVICE[verdict])


def _what_is_missing(progress: SampleProgress) -> str:
    needs = []
    if progress.pool_lacks:
        needs.append(
            f"It needs a larger pool, with {progress.pool_lacks:,} more pairs outside the practice set: "
            "pool deeper, or add queries or runs."
        )
    if progress.labels_missing:
        needs.append(f"The queue is waiting for {counted(progress.labels_missing, 'more label')}.")
    if progress.needs_another_person:
        needs.append("It needs a second person: invite one.")
    return " ".join([*needs, "Then calibrate again."])


def _how_to_go_on(progress: SampleProgress) -> str:
    if drawable := progress.undrawn - progress.pool_lacks:
        why = " in place of those that people couldn't tell" if progress.replaced else ""
        return f"Calibrate again, to queue {counted(drawable, 'more pair')}{why}."
    return "Calibrate again, to have the judge grade the same pairs. It isn't asked until you do."


def require_freeze(*, judge: Judge) -> Freeze:
    """The one door to labelling the pool. Nothing overrides it."""
    freeze = valid_freeze(judge)
    if freeze is None:
        raise Refused(
            f"{judge.name} may not label the pool, because it isn't frozen. {why_not_frozen(judge)}"
        )
    if has_outgrown(freeze):
        status = status_of(freeze.calibration)
        raise Refused(f"{judge.name} may not label the pool yet. {status.sentence} {status.advice}")
    return freeze


def freezes_resting_on(member: Member) -> list[Freeze]:
    resting = Freeze.objects.filter(calibration__people=member, permanently_discredited=False)
    return list(resting.select_related("fingerprint__judge"))
