"""Reads the pairs that the lab may show beside a judge's answer, and which grades people confuse."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from django.db.models import F, QuerySet

from calibration.gate.models import Sample
from calibration.gate.samples import PEOPLE_A_PAIR
from calibration.judges.models import Judge
from calibration.lab.models import Probing
from calibration.lab.practice import labelled_pairs_to_take, practice_set
from core.errors import BadInput, Refused
from labelling.annotating.grades import people_grades
from labelling.annotating.models import Label
from labelling.gold.selectors import failing_member_ids
from labelling.pool.models import PRACTICE_PAIRS, Pair, Part
from labelling.pool.selectors import PairDetail, pair_details, withheld_pairs
from labelling.projects.models import Project
from labelling.queue.models import Reason
from labelling.queue.selectors import queue_progress


@dataclass(frozen=True)
class LabPair:
    case: PairDetail
    # Without those of annotators who fail the gold checks, as in a calibration.
    labels: list[Label]

    @property
    def pk(self) -> int:
        return self.case.pair.pk

    @property
    def grades(self) -> dict[str, int]:
        return {str(label.member): label.grade for label in self.labels if label.grade is not None}

    @property
    def people_grade(self) -> float | None:
        """The lead's ruling, else the median, which may lie between two grades."""
        if self.case.ruling:
            return self.case.ruling.grade
        return median(grades.values()) if (grades := self.grades) else None


@dataclass(frozen=True)
class PracticeState:
    pairs: int
    # By two people or more.
    labelled: int
    # By one person or more, with the pairs that join the set when a judge is next tried.
    usable: int
    joining: int
    queued: bool
    labels_missing: int


def unsealed_sample(project: Project) -> Sample | None:
    """The one that was opened last."""
    return project.samples.filter(unsealed_at__isnull=False, drawn__position=0).order_by("pk").last()


def pairs_for_lab(project: Project, *, sample: bool = False) -> QuerySet[Pair]:
    """The practice set or, with `sample`, the pairs of the unsealed sample. In the stored random order."""
    if not sample:
        return practice_set(project).order_by("-draw")
    if (opened := unsealed_sample(project)) is None:
        raise Refused("No sample has been unsealed, so the lab can show only the practice set.")
    return Pair.objects.filter(drawn__sample=opened, part=Part.UNSEALED).order_by("draw")


def lab_pairs(project: Project, *, sample: bool = False) -> list[LabPair]:
    failing = failing_member_ids(project)
    return [
        LabPair(case, [label for label in case.labels if label.member_id not in failing])
        for case in pair_details(
            project, list(pairs_for_lab(project, sample=sample).values_list("pk", flat=True))
        )
    ]


def practice_state(project: Project, pairs: list[LabPair], *, sample: bool = False) -> PracticeState:
    asked = next((part for part in queue_progress(project) if part.reason == Reason.PRACTICE), None)
    joining = 0 if sample else len(labelled_pairs_to_take(project))
    pooled = sum(pair.case.pair.pooled_in is not None for pair in pairs)
    return PracticeState(
        pairs=len(pairs) + joining,
        usable=sum(bool(pair.grades) for pair in pairs) + joining,
        joining=joining,
        labelled=sum(len(pair.grades) >= PEOPLE_A_PAIR for pair in pairs),
        queued=asked is not None and asked.pairs >= min(pooled, PRACTICE_PAIRS),
        labels_missing=asked.labels_missing if asked else 0,
    )


@dataclass(frozen=True)
class Suggestion:
    grade: int
    reason: str


def suggested_examples(project: Project, pairs: list[LabPair]) -> dict[int, Suggestion]:
    """By labelled pair: its grade in the qrels, and the comment of someone who gave that grade."""

    graded = {pair.pk: pair for pair in pairs if pair.people_grade is not None}
    suggestions = {}
    for pk, grade in people_grades(project, graded).select("pair", "grade").iter_rows():
        comments = (label.comment for label in graded[pk].labels if label.grade == grade and label.comment)
        suggestions[pk] = Suggestion(grade, " ".join(next(comments, "").split()))
    return suggestions


def find_pair(project: Project, query: str = "", document: str = "") -> Pair:
    """By ids. With no document it is the query's best result, and with no query a practice pair."""
    if not query:
        pairs = pairs_for_lab(project)
    elif (query + document).isprintable():
        pairs = Pair.objects.filter(query__project=project, query__key=query)
        pairs = pairs.order_by(F("rank").asc(nulls_last=True), "pk")
        pairs = pairs.filter(document__key=document) if document else pairs
    else:
        pairs = Pair.objects.none()
    if pair := pairs.select_related("query", "document").first():
        return pair
    if not query:
        raise BadInput(
            "There is no practice pair to show yet. Load runs and pool them, or give a query's id."
        )
    raise BadInput(f"No pair has the query {query!r}{f' and the document {document!r}' if document else ''}.")


def latest_probing(judge: Judge) -> Probing | None:
    """Of any of its versions."""
    probings = Probing.objects.filter(
        fingerprint__judge__project=judge.project_id, fingerprint__judge__name=judge.name
    )
    return probings.select_related("fingerprint__judge").order_by("pk").last()


@dataclass(frozen=True)
class Confusion:
    """The pairs to which one person gave the `lower` grade and another the `higher`."""

    lower: int
    higher: int
    pairs: list[int]
    # Of all the disagreement, weighted as kappa weighs it: by the square of the distance.
    share: float


@dataclass(frozen=True)
class Confusions:
    # Labelled by two people or more, under today's rubric.
    compared: int
    disputed: int
    # Those that cost most agreement come first.
    grades: list[Confusion]


def people_confusions(project: Project) -> Confusions:
    shown = project.pairs.filter(part__gt=Part.OPEN).exclude(pk__in=withheld_pairs(project))
    labels = Label.objects.counting()
    labels = labels.filter(pair__in=shown).exclude(member__in=failing_member_ids(project))
    given = defaultdict(list)
    for pair, grade in labels.order_by("pair").values_list("pair", "grade"):
        given[pair].append(grade or 0)
    split = defaultdict(list)
    for pair, grades in given.items():
        for two in combinations(sorted(set(grades)), 2):
            split[two].append(pair)
    weights = {
        (lower, higher): len(pairs) * (higher - lower) ** 2 for (lower, higher), pairs in split.items()
    }
    return Confusions(
        compared=sum(len(grades) > 1 for grades in given.values()),
        disputed=sum(len(set(grades)) > 1 for grades in given.values()),
        grades=[
            Confusion(*two, split[two], weights[two] / sum(weights.values()))
            for two in sorted(weights, key=lambda two: (-weights[two], two))
        ],
    )
