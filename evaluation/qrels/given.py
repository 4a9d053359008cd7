"""A few pairs' grades in the qrels as a reader may see them, with who gave each and the judge's reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.pool_labelling.models import JudgeLabel
from labelling.annotating.grades import people_grades
from labelling.pool.selectors import PairDetail
from labelling.projects.models import Project


@dataclass(frozen=True)
class JudgesWord:
    judge: str
    # The number of its freeze and certificate.
    freeze: int
    grade: int
    reason: str


@dataclass(frozen=True)
class GivenGrade:
    grade: int
    # ruling, people or judge; or comparison, for a judge's grade that stays out of the qrels
    source: str
    given_by: list[str]
    # What the newest frozen judge said, also where people's grade stands in its place.
    judged: JudgesWord | None = None

    @property
    def is_judges(self) -> bool:
        return self.source in ("judge", "comparison")


def given_grades(project: Project, details: Sequence[PairDetail]) -> dict[int, GivenGrade]:
    """Returns the grades by pair. A sealed pair has none while it waits for labels, and never a reason."""
    shown = [detail.pair.pk for detail in details if not detail.withheld]
    sealed = {detail.pair.pk for detail in details if detail.is_sealed}
    grades = {
        row["pair"]: GivenGrade(row["grade"], row["source"], row["raters"])
        for row in people_grades(project, shown).to_dicts()
    }
    labels = JudgeLabel.objects.counting().filter(pair__in=shown).select_related("reply")
    labels = labels.prefetch_related("freeze__fingerprint__judge").order_by("freeze")
    for pair, label in {label.pair_id: label for label in labels}.items():
        judge, reason = str(label.freeze.fingerprint.judge), "" if pair in sealed else label.reply.reason
        word = JudgesWord(judge, label.freeze.number, label.grade, reason)
        if pair not in grades:
            grades[pair] = GivenGrade(label.grade, "judge", [judge], word)
        elif pair not in sealed:
            grades[pair] = replace(grades[pair], judged=word)
    return grades
