from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from core.errors import BadInput, Refused
from labelling.annotating.models import Ending
from labelling.corpus.revisions import current_revision
from labelling.gold.models import Gold
from labelling.pool.models import Pair
from labelling.pool.selectors import WHY_WITHHELD, PairDetail, pair_details
from labelling.projects.models import Project
from labelling.rubrics.selectors import draft_examples, text_of, with_examples
from labelling.rubrics.text import check_rubric
from labelling.rulings.models import DraftExample, Ruling
from labelling.team.models import Member

EXAMPLE_LENGTH = 400


def _locked_detail(project: Project, pair: Pair) -> PairDetail:
    """Locks the project and reads the pair. Drawing a sample and saving the rubric take the same lock."""
    project.locked()
    [detail] = pair_details(project, [pair.pk])
    if detail.withheld:
        raise Refused(WHY_WITHHELD)
    return detail


def _require_seen(detail: PairDetail, based_on: int | None) -> None:
    if detail.ruling and based_on not in (None, detail.ruling.pk):
        raise Refused(
            f"{detail.ruling.member} ruled {detail.ruling.grade_name} on that pair after you opened it, "
            "and their ruling stands. You can change it on the pair's page."
        )


@transaction.atomic
def rule(*, member: Member, pair: Pair, grade: int, based_on: int | None = None) -> Ruling:
    """Records a lead's ruling, which becomes the pair's grade in the qrels.

    The labels stay as they are, and the gate uses only them. `based_on` is the id of the ruling that the
    lead saw, or 0 if they saw none. If it is given, a ruling that they didn't see is never replaced.
    """
    detail, rubric = _locked_detail(member.project, pair), member.project.rubric
    if not member.is_lead or member.removed_at or member.set_aside_at:
        raise Refused(f"Only a lead whose labels count can rule, and {member} is not one.")
    if grade not in rubric.scale:
        raise BadInput(f"A grade is from 0 to {rubric.scale[-1]}.")
    if detail.ruling and detail.ruling.grade == grade:
        return detail.ruling
    _require_seen(detail, based_on)
    replaced = Ruling.objects.current().still_apply().filter(pair=pair)
    replaced.update(ended_at=timezone.now(), ending=Ending.CHANGED)
    revision = current_revision(member.project)
    ruling = pair.rulings.create(member=member, rubric=rubric, grade=grade, revision=revision)
    DraftExample.objects.filter(ruling=detail.ruling).update(ruling=ruling)
    return ruling


@transaction.atomic
def withdraw_ruling(*, member: Member, pair: Pair, based_on: int | None = None) -> None:
    _require_seen(_locked_detail(member.project, pair), based_on)
    ended = {"ended_at": timezone.now(), "ending": Ending.UNDONE, "withdrawn_by": member}
    Ruling.objects.current().still_apply().filter(pair=pair).update(**ended)


@transaction.atomic
def undo_ruling(*, member: Member, pair: Pair, based_on: int | None = None) -> None:
    """Takes a ruling back. If it had replaced another, that one stands again."""
    detail = _locked_detail(member.project, pair)
    _require_seen(detail, based_on)
    if detail.ruling is None:
        return
    ended = {"ended_at": timezone.now(), "ending": Ending.UNDONE, "withdrawn_by": member}
    pair.rulings.filter(pk=detail.ruling.pk).update(**ended)
    before = Ruling.objects.still_apply().filter(pair=pair, ended_at__lte=detail.ruling.created_at)
    earlier = before.order_by("ended_at", "pk").last()
    if earlier and earlier.ending == Ending.CHANGED:
        pair.rulings.filter(pk=earlier.pk).update(ended_at=None, ending="")
        DraftExample.objects.filter(ruling=detail.ruling).update(ruling=earlier)


@transaction.atomic
def make_example(*, project: Project, pair: Pair) -> DraftExample:
    """Adds a ruled pair to the next rubric version's draft. Until that is saved, a sample may draw it."""
    detail, rubric = _locked_detail(project, pair), project.rubric
    if detail.is_sealed:
        raise Refused("This pair is in the sealed sample, and judges see examples, so it can't be one.")
    if Gold.objects.counting().filter(pair=pair, training=False).exists():
        raise Refused("This pair is a gold check, and as an example it would give its grade away.")
    if detail.ruling is None:
        raise Refused("Rule on this pair first: its ruling is the example's grade.")
    if not (detail.pair.query.text and detail.excerpt()):
        raise Refused("An example needs the text of its query and its document. Load them first.")
    text = f"For “{' '.join(detail.pair.query.text.split())}”: {detail.excerpt(EXAMPLE_LENGTH)}"
    if text in rubric.grades[detail.ruling.grade]["example"]:
        raise Refused("This pair is already an example in the rubric.")
    example, _ = DraftExample.objects.get_or_create(ruling=detail.ruling, defaults={"text": text})
    # A draft too long for the rubric could never be saved.
    check_rubric(asdict(with_examples(text_of(rubric), draft_examples(project))))
    return example


def drop_example(*, pair: Pair) -> None:
    DraftExample.objects.filter(ruling__pair=pair).delete()
