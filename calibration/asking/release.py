from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from calibration.models.freeze import Freeze
from calibration.models.judge_label import JudgeLabel
from calibration.models.reply import Reply
from calibration.selectors.pool_labels import withheld_labels
from core.errors import Refused

# Annotators' labels wait behind each write, so each is short.
ROWS_A_WRITE = 500


def require_standing(freeze: Freeze) -> None:
    suspended = Freeze.objects.filter(pk=freeze.pk, suspended_at__isnull=False)
    for cause in suspended.values_list("suspension", flat=True):
        raise Refused(f"The freeze is suspended, and its withheld labels stay out. {cause} Calibrate again.")


def release(freeze: Freeze, newest_covered: Mapping[UUID, int]) -> None:
    """Covers each watch's replies up to its mark, then releases the labels of all covered replies."""
    for watch, mark in newest_covered.items():
        replies = Reply.objects.filter(fingerprint=freeze.fingerprint_id, watch=watch, pk__lte=mark)
        for ids in _in_steps(freeze, replies):
            Reply.objects.filter(pk__in=ids).update(watch=None)
    for ids in _in_steps(freeze, withheld_labels(freeze).filter(reply__watch=None)):
        JudgeLabel.objects.filter(pk__in=ids, reply__watch=None).update(released=True)


def _in_steps(freeze: Freeze, rows: QuerySet[Any]) -> Iterator[list[int]]:
    ids = list(rows.values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS_A_WRITE):
        require_standing(freeze)
        yield ids[start : start + ROWS_A_WRITE]
