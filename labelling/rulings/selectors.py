from dataclasses import dataclass

from django.db.models import Max, Min

from labelling.annotating.models import Label
from labelling.pool.selectors import withheld_pairs
from labelling.projects.models import Project
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling


@dataclass(frozen=True)
class Disagreement:
    pair: int
    # The highest grade less the lowest.
    gap: int


def disagreements(project: Project, *, limit: int, offset: int = 0) -> list[Disagreement]:
    """Returns the pairs that have differing labels and no ruling, largest gap first."""
    rubrics = rubrics_in_force(project)
    withheld = list(withheld_pairs(project).values_list("pk", flat=True))
    ruled = Ruling.objects.counting().filter(rubric__in=rubrics)
    labels = Label.objects.counting()
    # Conditions on aggregates go in HAVING, where they run for each pair that differs and not for each label.
    rows = (
        labels.filter(rubric__in=rubrics)
        .values("pair")
        .annotate(gap=Max("grade") - Min("grade"))
        .alias(group_pair=Max("pair"))
        .filter(gap__gt=0)
        .exclude(group_pair__in=withheld)
        .exclude(group_pair__in=ruled.values("pair"))
        .order_by("-gap", "pair")
    )
    return [Disagreement(row["pair"], row["gap"]) for row in rows[offset : offset + limit]]
