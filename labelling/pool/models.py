import secrets

from django.db import models

from labelling.corpus.models import Document, Query
from labelling.projects.models import Project

DRAWS = 2**62
PRACTICE_PAIRS = 200


def random_draw() -> int:
    return secrets.randbelow(DRAWS)


class Part(models.IntegerChoices):
    OPEN = 0
    # Prompts are tuned here, and examples and gold checks come from here.
    PRACTICE = 1
    # Drawn into a sample. Nobody is shown the judge's reason for it, or grades that could sway theirs.
    SEALED = 2
    # Seen by a lead, beside the judge's reason or as an example in the rubric: never drawn again.
    UNSEALED = 3


class PairQuerySet(models.QuerySet["Pair"]):
    def pooled(self) -> "PairQuerySet":
        return self.filter(pooled_in__isnull=False)


class Pair(models.Model):
    """A query and a document. One that is only labelled, and in no run's top k, is outside the pool."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs", db_index=False)
    query = models.ForeignKey(Query, models.CASCADE, related_name="pairs", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="pairs")
    pooled_in = models.PositiveIntegerField(null=True)
    # The best rank that any run gives it.
    rank = models.PositiveIntegerField(null=True)
    # The stored random order: samples are drawn from its low end, the practice set from its high end.
    draw = models.BigIntegerField(default=random_draw)
    part = models.SmallIntegerField(choices=Part, db_default=Part.OPEN, default=Part.OPEN)

    objects = PairQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "document"], name="one_pair")]
        indexes = [
            models.Index(fields=["project", "rank"], name="pair_by_rank"),
            models.Index(fields=["project", "part"], name="pair_set_apart", condition=models.Q(part__gt=0)),
        ]
