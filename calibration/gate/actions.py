"""Runs a calibration on the sample as far as people have labelled it, and freezes a judge that passes."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.urls import reverse

from calibration.drift.canaries import measure_canaries
from calibration.gate.decision import decide
from calibration.gate.evidence import commonest_cause, gather_evidence, pairs_in
from calibration.gate.freezes import give_up_on_failing_people
from calibration.gate.growth import check_growth
from calibration.gate.models import Calibration, Freeze, GateSettings, Look, Verdict, thresholds_of
from calibration.gate.rules import LOOKS, Thresholds, graded_pairs
from calibration.gate.samples import SampleProgress, absent_pairs
from calibration.gate.sampling import count_labels, fill_sample, open_sample
from calibration.gate.status import JudgeStatus, lost_pairs, status_of, valid_freeze
from calibration.judges.asking import run_judge_job, start_judge_job
from calibration.judges.fingerprints import settle_fingerprint
from calibration.judges.models import Fingerprint, Judge
from calibration.judges.selectors import fingerprint_changes
from calibration.lab.actions import certify_probes
from core.errors import BadInput, Refused
from jobs.models import Job
from jobs.work import Work
from labelling.notifications.models import Event
from labelling.notifications.sending import notify
from labelling.projects.models import Project
from labelling.team.models import Member
from llm.budget import Budget
from llm.runner import OnProgress


def run_calibration(
    *, judge: Judge, budget: Budget | None = None, on_progress: OnProgress | None = None
) -> JudgeStatus:
    """Goes as far as the people's labels allow, and queues what they must label next."""
    asking: dict[str, Any] = {"budget": budget, "on_progress": on_progress}
    give_up_on_failing_people(judge=judge)
    freeze = valid_freeze(judge)
    calibration = (
        freeze.calibration if freeze else _open_calibration(settle_fingerprint(judge=judge, budget=budget))
    )
    while calibration.verdict == Verdict.MORE_LABELS:
        looks = list(calibration.looks.all())
        progress = fill_sample(sample=calibration.sample, size=LOOKS[len(looks)])
        if not progress.complete:
            break
        _take_look(calibration, progress, looks, asking)
        calibration.refresh_from_db()
    if freeze := valid_freeze(judge):
        check_growth(freeze=freeze, **asking)
    return status_of(calibration)


def _open_calibration(fingerprint: Fingerprint) -> Calibration:
    judge = fingerprint.judge
    with transaction.atomic():
        sample = open_sample(project=judge.project)
        # A version that undoes an edit is the same judge, so it takes up the earlier version's calibration.
        alike = sample.calibrations.filter(
            fingerprint__judge__name=judge.name, fingerprint__digest=fingerprint.digest, voided=""
        )
        if same := alike.filter(fingerprint__forgotten=False).last():
            fingerprint = same.fingerprint
        under_way = sample.calibrations.filter(
            fingerprint__judge__name=judge.name, verdict=Verdict.MORE_LABELS, voided=""
        )
        under_way.exclude(fingerprint=fingerprint).update(
            voided="The judge or the rubric changed before it ended."
        )
        for earlier in sample.calibrations.filter(voided=""):
            if cause := lost_pairs(earlier):
                sample.calibrations.filter(pk=earlier.pk).update(voided=cause)
        return Calibration.objects.get_or_create(
            project=judge.project,
            sample=sample,
            fingerprint=fingerprint,
            voided="",
            defaults={"thresholds": asdict(thresholds_of(judge.project))},
        )[0]


def _take_look(
    calibration: Calibration, progress: SampleProgress, looks: list[Look], asking: dict[str, Any]
) -> None:

    fingerprint = calibration.fingerprint
    _spend_attempt(calibration, progress)
    evidence = gather_evidence(
        fingerprint=fingerprint, progress=progress, earlier=looks[-1].evidence if looks else (), **asking
    )
    assert calibration.attempt is not None
    decision = decide(
        graded_pairs(evidence),
        grades=len(fingerprint.rubric.grades),
        look=len(looks),
        attempt=calibration.attempt,
        thresholds=Thresholds(**calibration.thresholds),
    )
    passed = decision.verdict == "pass"
    canaries = measure_canaries(fingerprint=fingerprint, pairs=pairs_in(progress), **asking) if passed else {}

    cause = commonest_cause(fingerprint, progress, evidence)
    first = progress.rows[0].drawn
    with transaction.atomic():
        _refuse_if_overtaken(calibration)
        _, is_new = calibration.looks.get_or_create(
            index=len(looks),
            defaults={
                "evidence": evidence,
                "decision": asdict(decision),
                "replaced": len(progress.replaced),
                "pool_round": first.pool_round,
                "pool_size": first.pool_size,
            },
        )
        if not is_new:
            return
        calibration.verdict, calibration.sentence = decision.verdict, f"{decision.sentence} {cause}".strip()
        calibration.save(update_fields=["verdict", "sentence"])
        if passed:
            freeze = Freeze.objects.create(
                project=calibration.project,
                calibration=calibration,
                fingerprint=fingerprint,
                canaries=canaries,
                checked_round=first.pool_round,
                checked_size=first.pool_size,
            )
            certify_probes(freeze=freeze)
        if calibration.verdict != Verdict.MORE_LABELS:
            _announce_verdict(calibration)


def _announce_verdict(calibration: Calibration) -> None:
    notify(
        project=calibration.project,
        event=Event.VERDICT,
        key=f"calibration {calibration.pk}",
        text=f"{calibration.fingerprint.judge}: {calibration.sentence}",
        path=reverse("calibration", args=[calibration.project.slug, calibration.pk]),
    )


@transaction.atomic
def _spend_attempt(calibration: Calibration, progress: SampleProgress) -> None:
    """Counts the attempt before the judge is asked, so that breaking off a look gains nothing."""
    _refuse_if_overtaken(calibration)
    people = count_labels(progress)
    if Member.objects.filter(pk__in=people, set_aside_at__isnull=False).exists():
        raise Refused("An annotator's labels were just set aside. Calibrate again.")
    calibration.people.add(*people)
    if calibration.attempt is None:
        calibration.attempt = (calibration.sample.calibrations.aggregate(k=Max("attempt"))["k"] or 0) + 1
        calibration.thresholds = asdict(thresholds_of(calibration.project))
        calibration.absent_pairs = absent_pairs(calibration.sample)
        calibration.save(update_fields=["attempt", "thresholds", "absent_pairs"])


def _refuse_if_overtaken(calibration: Calibration) -> None:
    calibration.project.locked()
    calibration.refresh_from_db()
    if (
        cause := calibration.voided
        or lost_pairs(calibration)
        or " ".join(fingerprint_changes(calibration.fingerprint))
    ):
        raise Refused(f"This calibration can't go on. {cause} Calibrate again.")


def start_calibration(*, judge: Judge, background: bool = True, **limits: Any) -> Job:
    """`limits` are those of `Budget`."""
    url = reverse("latest-calibration", args=[judge.project.slug, judge.name])
    return start_judge_job(calibrate, judge, f"Calibrate {judge}", url, background, limits)


def calibrate(work: Work) -> dict[str, Any]:
    def ask(**asking: Any) -> dict[str, Any]:
        status = run_calibration(**asking)
        return {"summary": f"{status.sentence} {status.advice}", **status.as_dict()}

    return run_judge_job(work, ask)


def set_thresholds(*, project: Project, **changes: float) -> Thresholds:
    """They hold for every calibration that hasn't had its first look."""
    try:
        thresholds = replace(thresholds_of(project), **changes)
    except ValueError as error:
        usual = Thresholds()
        raise BadInput(
            f"{error} The margin goes from 0 to {usual.margin:.2f}, the people's kappa from "
            f"{usual.min_people:.2f} to 1, and the judge's from {usual.min_judge:.2f} to 1."
        ) from error
    GateSettings.objects.update_or_create(project=project, defaults=asdict(thresholds))
    return thresholds
