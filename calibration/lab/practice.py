"""Finds the labels that a team already has, as far as the lab may use them without steering a sample."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from calibration.gate.rules import LOOKS
from labelling.annotating.models import Label
from labelling.pool.models import DRAWS, PRACTICE_PAIRS, Pair, Part
from labelling.projects.models import Project

# This many pairs at the near end of the stored order are left to the samples.
KEPT_FOR_SAMPLES = 2 * LOOKS[-1]


def first_draw_out_of_reach(project: Project) -> int:
    """Where the far end of the pool's stored order begins. A small pool has none."""
    return DRAWS * KEPT_FOR_SAMPLES // max(project.pool_size, KEPT_FOR_SAMPLES)


def _is_labelled() -> Exists:
    return Exists(Label.objects.counting().filter(pair=OuterRef("pk"), member__failing=False))


def practice_set(project: Project) -> QuerySet[Pair]:
    """The practice pairs that are pooled or labelled."""
    # The first condition lets the database use the partial index on `part`.
    practice = project.pairs.filter(part__gt=Part.OPEN, part=Part.PRACTICE)
    return practice.filter(Q(pooled_in__isnull=False) | Q(_is_labelled()))


def labelled_practice(project: Project) -> QuerySet[Pair]:
    return practice_set(project).filter(_is_labelled())


def labelled_pairs_to_take(project: Project) -> list[int]:
    """Returns the ids of the labelled pairs that would fill the practice set: the pool's, then others.

    Taking labelled pairs from where a sample draws would leave it the unlabelled ones, which is not random.
    """
    wanted = PRACTICE_PAIRS - labelled_practice(project).count()
    with_text = project.pairs.filter(part=Part.OPEN, document__body__isnull=False).exclude(query__text="")
    chosen: list[int] = []
    for where in (Q(pooled_in__isnull=False, draw__gte=first_draw_out_of_reach(project)), Q(pooled_in=None)):
        if len(chosen) < wanted:
            labelled = Label.objects.counting().filter(rubric__project=project, member__failing=False)
            found = with_text.filter(where, pk__in=labelled.values("pair")).order_by("-draw")
            chosen += found.values_list("pk", flat=True)[: wanted - len(chosen)]
    return chosen
