"""What a lead should do next, and why."""

from dataclasses import dataclass

from django.urls import reverse

from calibration.gate.models import Verdict
from calibration.gate.selectors import calibration_effort
from calibration.gate.status import JudgeStatus, status_of
from core.wording import counted
from qrelgate.overview.steps import Position, Stage

WHY_LOAD = {
    "documents": "Start with what your search finds: a spreadsheet of products or pages, each with an id.",
    "runs": "A run is one system's ranked results. Upload a file for each system, all at once if you like.",
    "queries": "The runs name their queries by id. Upload a file that gives each one's text.",
}


@dataclass(frozen=True)
class Offer:
    label: str
    url: str
    is_post: bool = False


@dataclass(frozen=True)
class Advice:
    """The first offer is the one to take; any others are ways round it."""

    stage: Stage | None
    why: str
    offers: list[Offer]


def advise(at: Position) -> Advice:
    if at.job:
        return Advice(None, f"A job is under way: {at.job}.", [_offer(at, "Follow it", "job", at.job.pk)])
    if at.not_loaded:
        kind = at.not_loaded[0]
        upload = Offer(f"Upload {kind}", f"{reverse('upload', args=[at.project.slug])}?kind={kind}")
        return Advice(Stage.LOAD, WHY_LOAD[kind], [upload, _offer(at, "Fetch from an engine", "engines")])
    if not at.project.pool_size:
        why = "The pool is every system's top results, merged: the pairs that are worth labelling."
        return Advice(Stage.POOL, why, [_offer(at, "Pool the runs", "data")])
    if at.unpooled_run:
        why = f"{at.unpooled_run} has top results that aren't in the pool. Only those will need labels."
        return Advice(Stage.POOL, why, [_offer(at, "Pool again", "data")])
    if at.labelled:
        return _use_the_labels(at)
    status = status_of(at.due) if at.due else at.status
    return _go_on_calibrating(at, status) if status else _start_labelling(at)


def _offer(at: Position, label: str, page: str, *arguments: object, is_post: bool = False) -> Offer:
    return Offer(label, reverse(page, args=[at.project.slug, *arguments]), is_post)


def _get_labels(at: Position, why: str, *, needs_company: bool) -> Advice:
    offers = [_offer(at, "Start labelling", "label"), _offer(at, "Invite someone", "members")]
    return Advice(Stage.PEOPLE, why, offers[::-1] if needs_company else offers)


def _start_labelling(at: Position) -> Advice:
    effort = calibration_effort(at.project)
    queue = _offer(at, "Have people label the pool", "queue")
    if at.judges:
        why = f"People label a random sample, and the judge is measured against them. {effort}"
        calibrate = _offer(at, f"Calibrate {at.judges[0]}", "calibrate", at.judges[0], is_post=True)
        return Advice(Stage.CALIBRATE, why, [calibrate, queue])
    if at.labels_missing:
        why = f"The queue is waiting for {counted(at.labels_missing, 'label')}."
        return _get_labels(at, why, needs_company=at.people < 2 and not at.held.labels)
    rubric = _offer(at, "Check the rubric first", "rubric")
    size = counted(at.project.pool_size, "pair")
    if effort.hand_is_cheaper:
        why = f"The pool has {size}: labelling them all is less work than trying a judge."
        return Advice(Stage.PEOPLE, why, [queue, rubric])
    why = f"The pool has {size}. An LLM judge can label them once it has shown that it agrees with people."
    return Advice(Stage.JUDGE, f"{why} {effort}", [_offer(at, "Add a judge", "judge-new"), queue, rubric])


def _go_on_calibrating(at: Position, status: JudgeStatus) -> Advice:
    judge, progress = status.calibration.fingerprint.judge, status.progress
    why = f"{judge}: {status.sentence} {status.advice}"
    see = _offer(at, "See the calibration", "calibration", status.calibration.pk)
    if status.verdict == Verdict.PASS:
        left = counted(at.project.pool_size - at.judged, "pair")
        why = f"{judge} agrees with people well enough, and is frozen. It has {left} to label."
        other = _offer(at, "Compare the systems", "evaluations") if at.judged else see
        return Advice(
            Stage.JUDGE_LABELS, why, [_offer(at, "Label the pool", "judge-label", judge.name), other]
        )
    if progress and (progress.needs_another_person or progress.waiting):
        return _get_labels(at, why, needs_company=progress.needs_another_person)
    queue = _offer(at, "Have people label the pool", "queue")
    if progress and progress.pool_lacks and not status.is_due:
        return Advice(Stage.CALIBRATE, why, [_offer(at, "Enlarge the pool", "data"), queue])
    if status.verdict == Verdict.FAIL and not at.is_tried(at.judges[0]):
        return _start_labelling(at)
    if status.verdict in (Verdict.FAIL, Verdict.PEOPLE_DISAGREE):
        return Advice(Stage.CALIBRATE, why, [see, queue])
    again = _offer(at, "Calibrate again", "calibrate", judge.name, is_post=True)
    return Advice(Stage.CALIBRATE, why, [again, see])


def _use_the_labels(at: Position) -> Advice:
    compare, export = _offer(at, "Compare the systems", "evaluations"), _offer(at, "Export qrels", "export")
    another = Offer("Add another system", f"{reverse('upload', args=[at.project.slug])}?kind=runs")
    if at.comparison and at.compared:
        read = _offer(at, "Read the comparison", "evaluation", at.comparison.evaluation.number)
        return Advice(None, "The pool is labelled, and the last comparison is up to date.", [read, another])
    if at.comparison:
        why = "The pool is labelled, and the runs, labels or rubric have changed since the last comparison."
        return Advice(Stage.COMPARE, why, [compare])
    if at.runs > 1:
        return Advice(Stage.COMPARE, "The pool is labelled.", [compare, export])
    return Advice(
        Stage.EXPORT, "The pool is labelled. A comparison takes a second system.", [export, another]
    )
