from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, Max, Min, OuterRef, Q

from labelling.annotating.models import Label, without_index
from labelling.pool.selectors import withheld_pairs
from labelling.projects.models import Project
from labelling.rubrics.selectors import same_scale_rubrics
from labelling.rulings.models import Ruling


class _NotExistsForGroup(Exists):
    """NOT EXISTS on the grouped columns. Django would add it to GROUP BY, and so run it for every label."""

    template = "NOT EXISTS(%(subquery)s)"

    def get_group_by_cols(self) -> list[Any]:
        return []


@dataclass(frozen=True)
class Disagreement:
    pair: int
    # The highest grade less the lowest.
    gap: int


def disagreements(project: Project, *, limit: int, offset: int = 0) -> list[Disagreement]:
    """Returns the pairs that have differing labels and no ruling, largest gap first."""
    rubrics = same_scale_rubrics(project)
    not_counted = list(project.members.filter(is_counted=False).values_list("pk", flat=True))
    withheld = list(withheld_pairs(project).values_list("pk", flat=True))
    ruled = Ruling.objects.filter(rubric__in=rubrics, ended_at=None)
    labels = Label.objects.current().exclude(member__in=not_counted)
    newer = labels.alias(rubric_key=without_index("rubric")).filter(
        pair=OuterRef("pair"), rubric_key__gt=OuterRef("rubric"), grade__isnull=False
    )
    # Conditions on aggregates go in HAVING, where they run for each pair that differs and not for each label.
    rows = (
        labels.filter(rubric__in=rubrics)
        .values("rubric", "pair")
        .annotate(gap=Max("grade") - Min("grade"))
        .alias(group_pair=Max("pair"), group_rubric=Max("rubric"))
        .filter(gap__gt=0)
        .exclude(group_pair__in=withheld)
        .exclude(group_pair__in=ruled.values("pair"))
        .filter(Q(group_rubric=rubrics[0]) | _NotExistsForGroup(newer))
        .order_by("-gap", "pair")
    )
    return [Disagreement(row["pair"], row["gap"]) for row in rows[offset : offset + limit]]
