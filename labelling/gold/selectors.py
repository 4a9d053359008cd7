from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import OuterRef, QuerySet, Subquery

from labelling.annotating.models import Label
from labelling.corpus.counting import without_index
from labelling.gold.models import Gold, GoldQuerySet
from labelling.pool.models import Pair, Part
from labelling.projects.models import Project
from labelling.queue.models import Reservation, State
from labelling.rubrics.models import Rubric
from labelling.rulings.models import Ruling

# Careful people miss a check now and then, so a low share alone fails nobody.
PASS_SHARE = 0.7
MISSES_TO_FAIL = 4


@dataclass
class GoldScore:
    checks: int = 0
    right: int = 0
    trained: int = 0
    trained_right: int = 0

    @property
    def share(self) -> float | None:
        return self.right / self.checks if self.checks else None

    @property
    def failing(self) -> bool:
        return self.checks - self.right >= MISSES_TO_FAIL and self.right / self.checks < PASS_SHARE


def is_right(rubric: Rubric, grade: int, known: int) -> bool:
    """Returns whether a grade is within one of the known grade, and agrees with it on whether the pair is
    relevant.
    """
    return abs(grade - known) <= 1 and (grade >= rubric.relevant_from) == (known >= rubric.relevant_from)


def project_gold(project: Project) -> GoldQuerySet:
    """Returns the gold pairs that count today."""
    return Gold.objects.counting().filter(rubric__project=project)


def gold_scores(project: Project, member_id: int | None = None) -> dict[int, GoldScore]:
    """Returns the gold score of each member who has answered a gold pair that counts."""
    # With the index by member, SQLite would read every reservation that the member ever had.
    theirs = Reservation.objects.alias(member_key=without_index("member")).filter(member_key=member_id)
    return _tally(project.rubric, theirs if member_id else Reservation.objects.all(), by="member")


def named_gold_scores(project: Project) -> list[dict[str, Any]]:
    scores = gold_scores(project)
    members = project.members.filter(pk__in=scores).order_by("name")
    return [{"annotator": str(member), "score": scores[member.pk]} for member in members]


def gold_results(project: Project) -> dict[int, GoldScore]:
    """Returns the team's score on each gold pair. A pair that most people miss may itself be wrong."""
    return _tally(project.rubric, Reservation.objects.all(), by="gold")


def failing_member_ids(project: Project) -> set[int]:
    return set(project.members.filter(failing=True).values_list("pk", flat=True))


def _tally(
    rubric: Rubric, reservations: QuerySet[Reservation], *, by: Literal["member", "gold"]
) -> dict[int, GoldScore]:
    label = Label.objects.standing().filter(pair=OuterRef("pair"), member=OuterRef("member"))
    answers = (
        reservations.filter(gold__in=project_gold(rubric.project), state=State.ANSWERED)
        .annotate(grade=Subquery(label.values("grade")))
        .values_list(by, "training", "training_grade", "grade", "gold__grade")
    )
    scores: dict[int, GoldScore] = defaultdict(GoldScore)
    for key, training, training_grade, grade, known in answers:
        if training:
            scores[key].trained += 1
            scores[key].trained_right += training_grade is not None and is_right(
                rubric, training_grade, known
            )
        elif grade is not None:
            scores[key].checks += 1
            scores[key].right += is_right(rubric, grade, known)
    return dict(scores)


def practice_pairs(project: Project) -> QuerySet[Pair]:
    # The first condition lets the database use the partial index on `part`.
    return project.pairs.pooled().filter(part__gt=Part.OPEN, part=Part.PRACTICE)


def spare_practice_ids(project: Project) -> list[int]:
    """Returns the practice pairs that aren't gold, with those of one query together."""
    taken = set(project_gold(project).values_list("pair", flat=True))
    return [pk for _, pk in sorted(practice_pairs(project).values_list("query", "pk")) if pk not in taken]


def known_grades(project: Project) -> dict[int, int]:
    """Returns the known grade of spare practice pairs: the lead's ruling, or else the grade that two or more
    people all gave.
    """
    spare, failing = spare_practice_ids(project), failing_member_ids(project)
    grades_by_pair = defaultdict(list)
    labels = Label.objects.counting().filter(pair__in=spare).values_list("pair", "member", "grade")
    for pair, member, grade in labels:
        if member not in failing and grade is not None:
            grades_by_pair[pair].append(grade)
    agreed = {
        pair: grades[0]
        for pair, grades in grades_by_pair.items()
        if len(grades) > 1 and len(set(grades)) == 1
    }
    rulings = Ruling.objects.counting().filter(pair__in=spare)
    return agreed | dict(rulings.values_list("pair", "grade"))
