"""Recomputes what a certificate claims, from the certificate alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from calibration.gate.decision import decide, fails_on_new_pairs
from calibration.gate.kappas import agreements_among, measure_pairs
from calibration.gate.rules import GradedPair
from evaluation.certificates.format import Certificate, graded
from llm.cache import digest_of


@dataclass(frozen=True)
class Claim:
    holds: bool
    sentence: str


def kappa_figures(
    pairs: Sequence[GradedPair], *, judge: str, grades: int, relevant_from: int
) -> dict[str, Any]:
    """A certificate's `intervals` and `agreements`."""
    kappas = measure_pairs(pairs, grades)
    estimates = {"kappa_people": kappas.people, "kappa_judge": kappas.judge}
    agreements = agreements_among(pairs, judge=judge, grades=grades, relevant_from=relevant_from)
    return {
        "intervals": {name: estimate.kappa_interval() for name, estimate in estimates.items() if estimate},
        "agreements": [asdict(two) for two in agreements],
    }


def verify_certificate(certificate: Certificate) -> list[Claim]:
    return [
        _fingerprint(certificate),
        _attempt(certificate),
        *_looks(certificate),
        _kappas(certificate),
        *_growth_checks(certificate),
        *_rubric_since(certificate),
        _standing(certificate),
    ]


def verify(certificate: Certificate, *, name: str = "", digests: set[str] | None = None) -> dict[str, Any]:
    """Checks a certificate, and any file with these digests, and says what was and wasn't checked."""
    claims = verify_certificate(certificate)
    if digests:
        claims.append(_export(certificate, name, digests))
    holds = all(claim.holds for claim in claims)
    file = next((file for file in certificate.exports if file.digest in (digests or ())), None)
    if not holds:
        tone, summary = "bad", f"Not verified. {next(claim for claim in claims if not claim.holds).sentence}"
    elif file is None:
        tone, summary = "warn", "The certificate's own figures hold. No file was checked."
    elif not file.judged:
        tone = "warn"
        summary = (
            f"The certificate's own figures hold. It vouches for no grade in {name}: this freeze gave none."
        )
    else:
        tone = "good"
        summary = f"Verified. The certificate's figures hold, and {name} is as it was exported."
        if others := file.grades - file.judged:
            summary += f" It vouches for {file.judged:,} of its grades, and not for the other {others:,}."
    vouched = file.judged if file and holds else 0
    return {
        "verified": holds,
        "tone": tone,
        "summary": summary,
        "grades_vouched_for": vouched,
        "claims": claims,
    }


def _export(certificate: Certificate, name: str, digests: set[str]) -> Claim:
    for file in certificate.exports:
        if file.digest in digests:
            share = f"{file.judged:,}" if file.judged else "none"
            gave = f"this freeze gave {share} of its {file.grades:,} grades"
            return Claim(True, f"{name} was exported with this certificate on {file.at:%Y-%m-%d}: {gave}.")
    return Claim(
        False,
        f"{name} is not a file that was exported with this certificate. It has been changed, comes from "
        "another freeze or from before this one, or was exported after "
        f"{certificate.issued_at:%Y-%m-%d %H:%M} UTC, when this copy of the certificate was made.",
    )


def _fingerprint(certificate: Certificate) -> Claim:
    fingerprint = certificate.fingerprint
    if digest_of(fingerprint.parts) != fingerprint.digest:
        return Claim(False, "The fingerprint's digest is not that of its parts.")
    match fingerprint.parts:
        case {"rubric": {"grades": list(grades)}} if len(grades) == len(certificate.grade_names):
            return Claim(True, f"The fingerprint {fingerprint.digest[:12]} is the digest of its parts.")
    return Claim(False, "The certificate's scale is not that of the fingerprint's rubric.")


def _attempt(certificate: Certificate) -> Claim:
    number, attempts = certificate.attempt, certificate.attempts
    numbered = all(tried.attempt == place for place, tried in enumerate(attempts, start=1))
    if (
        numbered
        and number <= len(attempts)
        and attempts[number - 1].fingerprint == certificate.fingerprint.digest
    ):
        return Claim(True, f"This judge was attempt {number} on its sample.")
    return Claim(False, f"The list of attempts doesn't show this judge as attempt {number}.")


FINDINGS = {
    "pass": "gives a pass",
    "fail": "gives a fail",
    "people_disagree": "finds that the people disagree",
    "more_labels": "asks for more labels",
}


def _evidence(certificate: Certificate) -> list[list[GradedPair]]:
    """Returns each look's pairs. One that lists none had the first pairs of the next."""
    found: list[list[GradedPair]] = [[]]
    for look in reversed(certificate.looks):
        found.append(graded(look.evidence) or found[-1][: certificate.look_plan.sizes[look.index]])
    return found[:0:-1]


def _looks(certificate: Certificate) -> Iterator[Claim]:
    for place, (look, evidence) in enumerate(zip(certificate.looks, _evidence(certificate), strict=True)):
        found = decide(
            evidence,
            grades=len(certificate.grade_names),
            look=look.index,
            attempt=certificate.attempt,
            thresholds=certificate.thresholds,
            plan=certificate.look_plan,
        )
        opening = f"Look {place + 1}, at {found.n:,} pairs, {FINDINGS[found.verdict]}"
        differing = [
            name
            for name, value in asdict(look.decision).items()
            if name != "sentence" and not _same(value, getattr(found, name))
        ]
        if differing:
            yield Claim(False, f"{opening}, and differs from the certificate in {', '.join(differing)}.")
        elif look.index != place:
            yield Claim(False, f"{opening}, but an earlier look is missing.")
        elif look is certificate.looks[-1]:
            yield Claim(found.verdict == "pass", f"{opening}. {found.sentence}")
        else:
            yield Claim(found.verdict == "more_labels", f"{opening}.")


def _kappas(certificate: Certificate) -> Claim:
    found = kappa_figures(
        graded(certificate.looks[-1].evidence),
        judge=certificate.judge,
        grades=len(certificate.grade_names),
        relevant_from=certificate.relevant_from,
    )
    holds = _same(found, {"intervals": certificate.intervals, "agreements": certificate.agreements})
    return Claim(
        holds, f"The kappas and their intervals {'' if holds else 'do not '}follow from the evidence."
    )


def _growth_checks(certificate: Certificate) -> Iterator[Claim]:
    for check in certificate.checks:
        if check.kind == "growth":
            worse = fails_on_new_pairs(
                graded(check.evidence),
                grades=len(certificate.grade_names),
                attempt=check.attempt,
                thresholds=certificate.thresholds,
            )
            outcome = f"The check on {len(check.evidence):,} new pairs {'fails' if worse else 'passes'}"
            agrees = check.passed is not worse
            yield Claim(
                agrees and not worse, f"{outcome}{'' if agrees else ', which the certificate denies'}."
            )


def _rubric_since(certificate: Certificate) -> Iterator[Claim]:
    if certificate.rubric_since == "reworded":
        yield Claim(
            True, "The rubric has been edited since, so this freeze's grades are from an earlier wording."
        )
    elif certificate.rubric_since == "replaced":
        yield Claim(
            False, "The rubric's grades now mean something else, so none of this freeze's labels count."
        )


def _standing(certificate: Certificate) -> Claim:
    if certificate.suspended_at is None:
        return Claim(True, f"The freeze was not suspended as of {certificate.issued_at:%Y-%m-%d}.")
    labels = (
        "None of its labels count" if certificate.discredited else "Labels released before then still count"
    )
    suspended = f"The freeze was suspended on {certificate.suspended_at:%Y-%m-%d}"
    return Claim(False, f"{suspended}. {certificate.suspension} {labels}.")


def _same(a: object, b: object) -> bool:
    """Equal, but for the last digits in which two machines' arithmetic may differ."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, abs_tol=1e-6)
    return a == b
