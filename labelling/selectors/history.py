from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from labelling.models.label import Ending, Label
from labelling.models.member import Member
from labelling.models.ruling import Ruling
from labelling.selectors.cases import PairDetail

ORIGINS = {"page": "Labelled", "api": "Labelled by the API", "file": "Loaded from a file"}


@dataclass(frozen=True)
class Change:
    at: datetime
    # None where no member did it.
    by: Member | None
    what: str
    grade: int | None
    version: int
    comment: str = ""


def history_of(detail: PairDetail) -> list[Change]:
    """Returns every change to the pair's labels and rulings, newest first."""
    if detail.withheld:
        return []
    labels = detail.pair.labels.select_related("member", "rubric").order_by("pk")
    rulings = detail.pair.rulings.select_related("member", "rubric", "withdrawn_by").order_by("pk")
    changes = [*_label_changes(list(labels)), *_ruling_changes(list(rulings))]
    return sorted(changes, key=lambda change: change.at)[::-1]


def _label_changes(labels: list[Label]) -> Iterator[Change]:
    before: dict[tuple[int, int], Label] = {}
    for label in labels:
        what, grade, version = ORIGINS[label.origin], label.grade, label.rubric.version
        earlier = before.get((label.member_id, version))
        if earlier and earlier.ending == Ending.CHANGED:
            what += f", in place of {earlier.grade_name}"
        before[label.member_id, version] = label
        yield Change(label.created_at, label.member, what, grade, version, label.comment)
        if label.ended_at and label.ending == Ending.UNDONE:
            yield Change(label.ended_at, label.member, "Undid the label", grade, version)
        elif label.ended_at and label.ending == Ending.STALE:
            yield Change(
                label.ended_at, None, f"The text changed, ending {label.member}'s label", grade, version
            )


def _ruling_changes(rulings: list[Ruling]) -> Iterator[Change]:
    for ruling in rulings:
        grade, version = ruling.grade, ruling.rubric.version
        yield Change(ruling.created_at, ruling.member, "Ruled", grade, version)
        if ruling.ended_at and ruling.ending == Ending.UNDONE:
            yield Change(ruling.ended_at, ruling.withdrawn_by, "Withdrew the ruling", grade, version)
        elif ruling.ended_at and ruling.ending == Ending.STALE:
            yield Change(ruling.ended_at, None, "The text changed, ending the ruling", grade, version)
