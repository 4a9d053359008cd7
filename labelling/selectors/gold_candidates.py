from collections import defaultdict

from django.db.models import QuerySet

from labelling.models.label import Label
from labelling.models.pair import Pair, Part
from labelling.models.project import Project
from labelling.models.ruling import Ruling
from labelling.selectors.gold import failing_member_ids


def practice_pairs(project: Project) -> QuerySet[Pair]:
    # The first condition lets the database use the partial index on `part`.
    return project.pairs.filter(part__gt=Part.OPEN, part=Part.PRACTICE)


def spare_practice_ids(project: Project) -> list[int]:
    """Returns the practice pairs that aren't gold, with those of one query together."""
    taken = set(project.rubric.gold.values_list("pair", flat=True))
    return [pk for _, pk in sorted(practice_pairs(project).values_list("query", "pk")) if pk not in taken]


def known_grades(project: Project) -> dict[int, int]:
    """Returns the known grade of spare practice pairs: the lead's ruling, or else the grade that two or more
    people all gave.
    """
    spare, rubric, failing = spare_practice_ids(project), project.rubric, failing_member_ids(project)
    grades_by_pair = defaultdict(list)
    labels = Label.objects.counting().filter(pair__in=spare).values_list("pair", "member", "rubric", "grade")
    for pair, member, version, grade in labels:
        if version == rubric.pk and member not in failing and grade is not None:
            grades_by_pair[pair].append(grade)
    agreed = {
        pair: grades[0]
        for pair, grades in grades_by_pair.items()
        if len(grades) > 1 and len(set(grades)) == 1
    }
    rulings = Ruling.objects.filter(pair__in=spare, rubric=rubric, ended_at=None, member__set_aside_at=None)
    return agreed | dict(rulings.values_list("pair", "grade"))
