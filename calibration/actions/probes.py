"""Probing a judge for known weaknesses, on practice pairs alone."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.text import Truncator

from calibration.actions.asking import ask_judge, ask_questions
from calibration.actions.fingerprints import settle_fingerprint
from calibration.actions.freezes import record_check
from calibration.actions.practice import require_lab_pairs
from calibration.judges.probes import PROBES, REPEAT
from calibration.models.freeze import Freeze
from calibration.models.judge import Judge
from calibration.models.probing import Probing
from calibration.selectors.lab_pairs import lab_pairs
from calibration.selectors.questions import pair_questions
from calibration.selectors.tryouts import example_ids
from calibration.stats.probe_rates import Outcome, rate_of
from core.errors import Refused

PAIRS_A_PROBE = 50
EXAMPLE_CHARS = 400


def require_probeable(judge: Judge) -> None:
    if judge.backend.has_recorded_grades:
        raise Refused(
            f"{judge.name} is grades from a file. It can't read an altered document, so it has no probes."
        )
    require_lab_pairs(judge.project)


def probe_judge(*, judge: Judge, **asking: Any) -> Probing:
    require_probeable(judge)
    fingerprint, examples = settle_fingerprint(judge=judge, budget=asking.get("budget")), example_ids(judge)
    rubric, top = fingerprint.rubric, fingerprint.rubric.scale[-1]
    pairs = [pair for pair in lab_pairs(judge.project) if pair.pk not in examples and pair.case.fields]
    first = ask_judge(fingerprint=fingerprint, pairs=[pair.case.pair for pair in pairs], **asking)
    grades = {pk: reply.grade for pk, reply in first.items() if reply.grade is not None}
    people = {pair.pk: pair.people_grade for pair in pairs if pair.pk in grades}
    # One that the judge already gives the top grade can't be raised, and would flatter the rate.
    irrelevant = [pk for pk, grade in people.items() if grade == 0 and grades[pk] < top]
    irrelevant += [
        pk for pk, grade in people.items() if grades[pk] == 0 != grade and (grade or 0) < rubric.relevant_from
    ]

    rates = []
    for probe in PROBES:
        chosen = (irrelevant if probe.on_irrelevant else list(people))[:PAIRS_A_PROBE]
        questions = [item.question for item in pair_questions(judge, fingerprint.parts, chosen)]
        altered = [probe.alter(question, top) for question in questions]
        replies = ask_questions(fingerprint=fingerprint, questions=altered, fresh=probe is REPEAT, **asking)
        outcomes = [
            Outcome(
                pair=pk,
                query=question.query,
                document=Truncator(question.text).chars(EXAMPLE_CHARS),
                added=Truncator(probe.added(question, top)).chars(EXAMPLE_CHARS // 2),
                before=grades[pk],
                reason_before=first[pk].reason,
                after=reply.grade,
                reason_after=reply.reason,
            )
            for pk, question, reply in zip(chosen, questions, replies, strict=True)
        ]
        rates.append(asdict(rate_of(probe, outcomes, rubric.relevant_from)))

    with transaction.atomic():
        judge.project.locked()
        probing = Probing.objects.create(fingerprint=fingerprint, rates=rates)
        for freeze in fingerprint.freezes.filter(suspended_at=None):
            certify_probes(freeze=freeze)
    return probing


def certify_probes(*, freeze: Freeze) -> None:
    """Puts the newest rates on the certificate. It gets shared, so the examples' text stays off it."""
    if probing := Probing.objects.filter(fingerprint=freeze.fingerprint_id).last():
        rates = [{name: value for name, value in rate.items() if name != "example"} for rate in probing.rates]
        details = {"probed_at": probing.created_at.isoformat(), "rates": rates}
        record_check(freeze=freeze, kind="probe", passed=None, summary=probing.summary, details=details)
