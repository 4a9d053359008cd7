"""Records a freeze's checks, and suspends it, as when a person whom it rests on is set aside."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from calibration.gate.models import Calibration, Freeze, FreezeCheck
from calibration.gate.status import freezes_resting_on
from calibration.judges.fingerprints import forget_replies
from labelling.queue.actions import refresh_queue
from labelling.queue.reservations import release_reservations
from labelling.team.models import Member


@transaction.atomic
def suspend_freeze(*, freeze: Freeze, reason: str, discredited: bool = False) -> None:
    """Labels that earlier checks released stay, unless the proof that they rest on is `discredited`."""
    stored = Freeze.objects.filter(pk=freeze.pk)
    stored.filter(suspended_at=None).update(suspended_at=timezone.now(), suspension=reason)
    if discredited:
        stored.filter(discredited=False).update(discredited=True, suspension=reason)
    Calibration.objects.filter(freeze=freeze, voided="").update(voided=reason)
    forget_replies(fingerprint=freeze.fingerprint)
    freeze.refresh_from_db()


def record_check(
    *, freeze: Freeze, kind: str, passed: bool | None, summary: str, details: dict[str, Any] | None = None
) -> FreezeCheck:
    return freeze.checks.create(kind=kind, passed=passed, summary=summary, details=details or {})


def set_aside(*, member: Member) -> list[Freeze]:
    """Stops a member's labels counting, and returns the freezes that fell with them."""
    reason = f"It rested on the labels of {member}, which were set aside."
    with transaction.atomic():
        member.project.locked()
        member.set_aside_at = member.set_aside_at or timezone.now()
        member.save(update_fields=["set_aside_at"])
        fallen = freezes_resting_on(member)
        for freeze in fallen:
            suspend_freeze(freeze=freeze, reason=reason, discredited=True)
        member.calibrations.filter(voided="").update(voided=reason)
    release_reservations(member)
    _recount_pairs_of(member)
    return fallen


def _recount_pairs_of(member: Member) -> None:
    refresh_queue(project=member.project, pair_ids=member.labels.values_list("pair", flat=True))


def bring_back(*, member: Member) -> None:
    """The labels count again. A suspended freeze stays suspended: only a calibration makes a freeze."""
    member.set_aside_at = None
    member.save(update_fields=["set_aside_at"])
    _recount_pairs_of(member)
