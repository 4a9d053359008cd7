"""A freeze's certificate as JSON. It holds all that is needed to recompute its verdict."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from calibration.gate.rules import LOOKS, Decision, GradedPair, LookPlan, Thresholds
from core.text_files import Source

MOST_GRADES = 101
MOST_PEOPLE = 200

Count = Annotated[int, Field(ge=0, le=10**12)]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class CertifiedPair(Part):
    query: str | None = Field(None, description="Null while the sample is sealed, as is `document`.")
    document: str | None = None
    people: dict[str, Count]
    judge: Count | None = Field(description="Null where the judge gave no answer.")


class CertifiedLook(Part):
    index: int = Field(ge=0, lt=len(LOOKS))
    at: datetime
    decision: Decision
    evidence: list[CertifiedPair] = Field(
        max_length=LOOKS[-1], description="Empty where it is the first `decision.n` pairs of the next look's."
    )


class CertifiedFingerprint(Part):
    digest: str
    parts: dict[str, Any]


class CertifiedSample(Part):
    drawn: str
    pairs: Count
    replaced: Count = Field(description="Pairs that people couldn't tell, each replaced by the next.")
    pool_size: Count
    sealed: bool


class CertifiedAttempt(Part):
    attempt: Count
    judge: str
    fingerprint: str
    verdict: str
    voided: str


class CertifiedCheck(Part):
    kind: str
    at: datetime
    passed: bool | None = Field(description="Null for a measurement with no pass mark.")
    summary: str
    details: dict[str, Any]
    attempt: int = Field(default=1, ge=1, le=10**6, description="Of a check on a grown pool.")
    evidence: list[CertifiedPair] = Field(max_length=LOOKS[-1])


class CertifiedExport(Part):
    digest: str = Field(description="The file's SHA-256.")
    at: datetime
    format: str
    source: str
    grades: Count
    judged: Count = Field(description="How many of its grades this freeze gave.")


class Certificate(Part):
    format: Literal["qrelgate-certificate-1", "qrelgate-certificate-2"]
    project: str
    freeze: Count
    judge: str
    frozen_at: datetime
    issued_at: datetime
    suspended_at: datetime | None
    suspension: str
    discredited: bool = Field(description="Whether the suspension withdrew all of the freeze's labels.")
    rubric_since: Literal["same", "reworded", "replaced"] = Field(
        default="same", description="What had become of the freeze's rubric when this was issued."
    )
    fingerprint: CertifiedFingerprint
    grade_names: list[str] = Field(min_length=2, max_length=MOST_GRADES)
    relevant_from: Count
    thresholds: Thresholds
    attempt: int = Field(ge=1, le=10**6)
    attempts: list[CertifiedAttempt] = Field(description="Every judge that was tried on this sample.")
    sample: CertifiedSample
    look_plan: LookPlan = LookPlan.DOUBLING
    looks: list[CertifiedLook] = Field(min_length=1, max_length=len(LOOKS))
    intervals: dict[str, tuple[float, float]] = Field(description="For kappa_people and kappa_judge, at 95%.")
    agreements: list[dict[str, Any]] = Field(description="Every two raters' kappas at the last look.")
    canaries: dict[str, Count] = Field(description="How often the judge differed from itself when frozen.")
    checks: list[CertifiedCheck]
    exports: list[CertifiedExport]

    @model_validator(mode="after")
    def _evidence_fits(self) -> Self:
        if any(look.index >= len(self.look_plan.sizes) for look in self.looks):
            raise ValueError("A look is not one of its plan's")
        pairs = [pair for look in self.looks for pair in look.evidence]
        pairs += [pair for check in self.checks for pair in check.evidence]
        if any(max([pair.judge or 0, *pair.people.values()]) >= len(self.grade_names) for pair in pairs):
            raise ValueError("A grade in the evidence is off the scale")
        if len({name for pair in pairs for name in pair.people}) > MOST_PEOPLE:
            raise ValueError(f"The evidence names more than {MOST_PEOPLE} people")
        return self

    def as_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def graded(evidence: list[CertifiedPair]) -> list[GradedPair]:
    return [GradedPair(pair.people, pair.judge) for pair in evidence]


def read_certificate(path: Path) -> Certificate:
    source = Source(path)
    if source.head.lstrip().startswith("<"):
        raise source.error("This is the certificate's page. Give its JSON.")
    try:
        return Certificate.model_validate_json(source.text())
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ").rstrip(".") + (f" (at {place})" if place else "")
        raise source.error(f"This is not a certificate that can be read. {cause}.") from error
