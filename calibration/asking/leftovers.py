"""Replies that no check has covered: a crashed job's, a calibration's or the lab's."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from calibration.asking.cache import new_reply
from calibration.judges.prompt import Graded
from calibration.models.freeze import Freeze
from calibration.models.reply import Reply
from calibration.selectors.questions import Item, items_of
from llm.replies import Answer

ASKED_AGAIN = 30


@dataclass(frozen=True)
class Leftover:
    """One stretch of asking. `replies` are its newest, and `items` their questions."""

    watch: UUID
    newest: int
    replies: list[Reply]
    items: list[Item]
    # Every reply of the stretch is asked again, so nothing has to be taken on trust.
    whole: bool


def unchecked_replies(freeze: Freeze) -> QuerySet[Reply]:
    return Reply.objects.filter(fingerprint=freeze.fingerprint_id, watch__isnull=False, pair__isnull=False)


def leftovers(freeze: Freeze, *, but: UUID) -> list[Leftover]:
    watches = unchecked_replies(freeze).exclude(watch=but).values_list("watch", flat=True).distinct()
    found = [_newest_of(freeze, watch) for watch in watches if watch]
    return [leftover for leftover in found if leftover]


def _newest_of(freeze: Freeze, watch: UUID) -> Leftover | None:
    fingerprint = freeze.fingerprint
    while replies := list(unchecked_replies(freeze).filter(watch=watch).order_by("-pk")[: ASKED_AGAIN + 1]):
        items = items_of(fingerprint.judge, fingerprint.parts, [reply.pair_id or 0 for reply in replies])
        edited = [reply for reply, item in zip(replies, items, strict=True) if reply.key != item.key]
        if not edited:
            whole = len(replies) <= ASKED_AGAIN
            return Leftover(watch, replies[0].pk, replies[:ASKED_AGAIN], items[:ASKED_AGAIN], whole)
        for reply in edited:
            _withdraw(reply, None)
    return None


def replace_replies(freeze: Freeze, leftover: Leftover, answers: list[Answer[Graded]], watch: UUID) -> None:
    """Where the judge answers otherwise today, today's answer stands."""
    for reply, item, answer in zip(leftover.replies, leftover.items, answers, strict=True):
        if answer.value is None or answer.value.grade != reply.grade:
            _withdraw(reply, new_reply(freeze.fingerprint, item, answer, watch if answer.value else None))


@transaction.atomic
def _withdraw(reply: Reply, successor: Reply | None) -> None:
    if successor:
        successor.save()
    labels = reply.labels.filter(released=False)
    if successor and successor.grade is not None:
        labels.update(reply=successor, grade=successor.grade)
    else:
        labels.delete()
    Reply.objects.filter(pk=reply.pk).update(key="", watch=None)
