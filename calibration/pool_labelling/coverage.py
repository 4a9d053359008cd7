"""Counts how much of the pool has a grade, from people or from any freeze."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, QuerySet

from calibration.pool_labelling.models import JudgeLabel
from labelling.annotating.models import Label
from labelling.gold.models import Gold
from labelling.pool.models import Pair
from labelling.projects.models import Project
from labelling.rubrics.selectors import rubrics_in_force
from labelling.rulings.models import Ruling

# Up to this many pairs are looked at one by one, best rank first. A page can't wait for more.
TOP_OF_POOL = 5000


def unlabelled_at_top(project: Project) -> int:
    """Counts the pairs that nobody has answered. In a larger pool than `TOP_OF_POOL` there may be more."""
    pairs = _top_of_pool(project)
    for answers in (
        JudgeLabel.objects.counting(),
        Label.objects.standing().filter(member__is_counted=True),
        Ruling.objects.counting(),
        Gold.objects.counting(),
    ):
        pairs = pairs.filter(~Exists(answers.filter(pair=OuterRef("pk"))))
    return pairs.count()


def judged_pairs(project: Project) -> int:
    """Counts the pool's pairs with a judge's label. In a large pool, those of the freeze that gave most."""
    if project.pool_size <= TOP_OF_POOL:
        return (
            _top_of_pool(project)
            .filter(Exists(JudgeLabel.objects.counting().filter(pair=OuterRef("pk"))))
            .count()
        )
    sound = project.freezes.not_discredited().filter(fingerprint__rubric__in=rubrics_in_force(project))
    labels = JudgeLabel.objects.filter(freeze__in=list(sound.values_list("pk", flat=True)))
    withheld, outdated = labels.filter(released=False), labels.on_other_text().filter(released=True)
    counts = _by_freeze(labels) - _by_freeze(withheld) - _by_freeze(outdated)
    return min(max(counts.values(), default=0), project.pool_size)


def _top_of_pool(project: Project) -> QuerySet[Pair]:
    return Pair.objects.filter(pk__in=project.pairs.pooled().order_by("rank").values("pk")[:TOP_OF_POOL])


def _by_freeze(labels: QuerySet[JudgeLabel]) -> Counter[int]:
    return Counter(dict(labels.values_list("freeze").annotate(Count("freeze"))))
