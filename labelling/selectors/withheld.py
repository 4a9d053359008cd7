from django.db.models import Exists, OuterRef, Q, QuerySet

from labelling.models.label import Label
from labelling.models.pair import Pair, Part
from labelling.models.project import Project
from labelling.models.queue import LabelRequest

WHY_WITHHELD = "This pair is in the sealed sample and still waits for labels, so nobody is shown its grades."


def withheld_pairs(project: Project) -> QuerySet[Pair]:
    """Returns the sealed pairs that still wait for labels.

    Their grades are hidden even from leads, who may yet label them.
    """
    rubric = project.rubric
    answers = Label.objects.current().filter(pair=OuterRef("pk"), member__set_aside_at=None)
    answers = answers.under_rubrics([rubric.pk])
    queued = Exists(LabelRequest.objects.filter(pair=OuterRef("pk"), missing__gt=0))
    settled = Q(Exists(answers[1:])) | Q(Exists(answers.filter(grade=None)))
    return project.pairs.filter(part__gt=Part.OPEN, part=Part.SEALED).filter(Q(queued) | ~settled)
