"""Draws a sample in the pool's stored random order, puts it before people, and unseals it."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from calibration.gate.models import CountedLabel, Sample, SamplePair
from calibration.gate.rubric_edits import outlived_by_rubric
from calibration.gate.samples import (
    PEOPLE_A_PAIR,
    SampleProgress,
    drawable_pairs,
    sample_progress,
    sealed_sample,
)
from core.errors import Refused
from labelling.pool.models import Pair, Part
from labelling.projects.models import Project
from labelling.queue.actions import request_labels, withdraw_requests
from labelling.queue.models import Reason

UNSEALING = (
    "Unsealing can't be undone. A prompt tuned on these pairs would look better on them than it is, so no "
    "calibration can use them again: one that is under way ends, and the next needs a new sample, which two "
    "people must label. Freezes stand, and the people's labels stay in the qrels."
)


@transaction.atomic
def open_sample(*, project: Project) -> Sample:
    project = project.locked()
    if (sealed := sealed_sample(project)) and outlived_by_rubric(sealed, project):
        unseal_sample(project=project)
    sample = sealed_sample(project) or project.samples.create()
    outgrown = sample.drawn.filter(pool_round__lt=project.pool_round).exists()
    if outgrown and not sample.calibrations.filter(attempt__isnull=False).exists():
        # Nothing has been learnt from it, so it can be drawn again to speak for the whole of today's pool.
        _pairs_of(sample).update(part=Part.OPEN)
        sample.drawn.all().delete()
        withdraw_requests(project=project, reason=Reason.SAMPLE)
    return sample


@transaction.atomic
def fill_sample(*, sample: Sample, size: int) -> SampleProgress:
    """Draws until there are `size` pairs or the pool runs out, and queues those that lack labels."""
    project = sample.project.locked()
    progress = sample_progress(sample, size)
    while progress.undrawn and _draw(sample, project, progress.undrawn):
        progress = sample_progress(sample, size)
    if waiting := [row.drawn.pair_id for row in progress.waiting]:
        request_labels(project=project, pair_ids=waiting, overlap=PEOPLE_A_PAIR, reason=Reason.SAMPLE)
    return progress


def count_labels(progress: SampleProgress) -> set[int]:
    """Fixes the labels that a look uses, and returns the members who gave them."""
    labels = [label for row in progress.rows + progress.replaced for label in row.labels]
    CountedLabel.objects.bulk_create((CountedLabel(label=label) for label in labels), ignore_conflicts=True)
    return {label.member_id for label in labels}


@transaction.atomic
def unseal_sample(*, project: Project) -> Sample | None:
    """Lets a lead see the sample's pairs. Freezes stand, and the next calibration needs a new sample."""
    sample = sealed_sample(project.locked())
    if sample is not None:
        _pairs_of(sample).update(part=Part.UNSEALED)
        sample.calibrations.filter(verdict="more_labels", voided="").update(voided="Its sample was unsealed.")
        sample.unsealed_at = timezone.now()
        sample.save()
        withdraw_requests(project=project, reason=Reason.SAMPLE)
    return sample


def _pairs_of(sample: Sample) -> QuerySet[Pair]:
    return Pair.objects.filter(pk__in=sample.drawn.values("pair"))


def _draw(sample: Sample, project: Project, wanted: int) -> int:
    chosen = list(drawable_pairs(sample).order_by("draw", "pk").values_list("pk", flat=True)[:wanted])
    Pair.objects.filter(pk__in=chosen).update(part=Part.SEALED)
    SamplePair.objects.bulk_create(
        SamplePair(
            sample=sample,
            pair_id=pair,
            position=position,
            pool_round=project.pool_round,
            pool_size=project.pool_size,
        )
        for position, pair in enumerate(chosen, start=sample.drawn.count())
    )
    return len(chosen)


@transaction.atomic
def open_sample_in_lab(*, project: Project, confirmed: bool) -> int:
    """Returns how many pairs were unsealed."""
    if not confirmed:
        raise Refused(f"Nothing was unsealed, because you didn't confirm it. {UNSEALING}")
    sample = unseal_sample(project=project)
    if sample is None or not (pairs := sample.drawn.count()):
        raise Refused("There is no sealed sample. One is drawn when a calibration starts.")
    return pairs
