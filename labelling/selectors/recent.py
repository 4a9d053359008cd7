from django.db.models import Max, OuterRef, Subquery

from labelling.models.label import Label, LabelQuerySet
from labelling.models.rubric import Rubric

LOOKED_BACK = 20_000


def recent_labels(rubric: Rubric) -> LabelQuerySet:
    """Returns a rubric's recent labels, newest first.

    They are found from each member's last label, since no index orders a rubric's labels by age.
    """
    last = Label.objects.filter(member=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    newest = rubric.project.members.aggregate(newest=Max(Subquery(last)))["newest"] or 0
    recent = Label.objects.filter(pk__range=(newest - LOOKED_BACK, newest))
    return recent.under_rubrics([rubric.pk]).order_by("-pk")
