"""Options by which the user says how to read an ambiguous file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.errors import BadInput

ROLES = {
    "query_id": "query's id",
    "query": "query's text",
    "document": "document's id",
    "grade": "grade",
    "rater": "rater's name",
    "score": "score",
    "rank": "rank",
    "run": "run's name",
    "description": "query's description",
    "narrative": "query's narrative",
    "tags": "query's tags",
}
# Who can have made a file's labels.
MAKERS = ("people", "model")


@dataclass(frozen=True)
class ReadOptions:
    # Role → column name. An empty name says that no column has that role.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The columns that each hold one rater's grades.
    raters: Sequence[str] = ()
    # A value in the file → its grade, or None for no label.
    grades: Mapping[str, int | None] = field(default_factory=dict)
    sheet: str | None = None


DEFAULTS = ReadOptions()


class AmbiguousFile(BadInput):
    """Raised when a file can be read in several ways.

    A command names the option that decides it, and a page asks. `topic` is a role, or one of `raters`,
    `grades`, `sheet` and `made_by`.
    """

    def __init__(
        self,
        doubt: str,
        option: str,
        *,
        topic: str,
        choices: Sequence[str],
        file: str,
        line: int | None = None,
    ) -> None:
        self.doubt, self.topic, self.choices = doubt, topic, list(choices)
        super().__init__(doubt, file=file, line=line, in_terminal=f"Settle it with {option}.")
