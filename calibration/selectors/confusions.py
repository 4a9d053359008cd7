"""Which grades people confuse, in the samples and the practice set. It says nothing of any judge."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from labelling.models.label import Label
from labelling.models.pair import Part
from labelling.models.project import Project
from labelling.selectors.gold import failing_member_ids
from labelling.selectors.withheld import withheld_pairs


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
    labels = Label.objects.counting().under_rubrics([project.rubric.pk])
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
