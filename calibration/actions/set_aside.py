from django.db import transaction
from django.utils import timezone

from calibration.actions.freezes import suspend_freeze
from calibration.models.freeze import Freeze
from calibration.selectors.judge_status import freezes_resting_on
from labelling.actions.queue import refresh_queue
from labelling.models.member import Member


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
    _recount_pairs_of(member)
    return fallen


def _recount_pairs_of(member: Member) -> None:
    refresh_queue(project=member.project, pair_ids=member.labels.values_list("pair", flat=True))


def bring_back(*, member: Member) -> None:
    """The labels count again. A suspended freeze stays suspended: only a calibration makes a freeze."""
    member.set_aside_at = None
    member.save(update_fields=["set_aside_at"])
    _recount_pairs_of(member)
