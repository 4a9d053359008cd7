"""Works out at which past revisions a document or query read differently from today. It uses no database."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from labelling.corpus.display import HIDDEN, shown_fields
from labelling.corpus.meaning import changed_fields, usually_bears_on_relevance

Fields = Mapping[str, Any]
Choice = Sequence[Mapping[str, str]]


class Decision(StrEnum):
    """What the lead said of the labels when a text was changed."""

    NONE = ""
    KEEP = "keep"
    # Even what was only added, such as a query's description, needs new labels.
    ASK_AGAIN = "ask_again"


@dataclass(frozen=True)
class PastText:
    """A text from revision `since` to just before `until`. Its fields are None if they weren't recorded."""

    since: int
    until: int
    fields: Fields | None
    decision: str = Decision.NONE


@dataclass(frozen=True)
class Difference:
    """Grades given from revision `since` to just before `until` were given on other text than today's."""

    since: int
    until: int
    fields: list[str]
    for_people: bool = True


@dataclass(frozen=True)
class FieldRules:
    """Which fields raters were shown at each revision, and which of them bear on relevance."""

    shown: Choice
    # Each earlier choice of fields, oldest first, with the revision that ended it.
    shown_earlier: Sequence[tuple[int, Choice]]
    # The lead's word on a field, by its name.
    bearing: Mapping[str, bool]

    def choices(self, since: int, until: int) -> Iterator[tuple[int, int, Choice]]:
        """Splits a range of revisions wherever the choice of fields changed."""
        for ended, choice in [*self.shown_earlier, (until, self.shown)]:
            if since < (end := min(ended, until)):
                yield since, end, choice
                since = end

    def changed(self, choice: Choice, then: Fields, now: Fields) -> list[str]:
        """Returns the fields that were shown, bear on relevance, and have changed."""
        seen = [
            field.name
            for field in shown_fields(choice, then)
            if then[field.name] != now.get(field.name) and self.bears(field.name, field.kind, field.value)
        ]
        return changed_fields(seen, then, now)

    def bears(self, name: str, kind: str, value: str = "") -> bool:
        kind = next((field["kind"] for field in self.shown if field["name"] == name), kind)
        usual = usually_bears_on_relevance(name, "text" if kind == HIDDEN else kind, value)
        return self.bearing.get(name, usual)


QUERY_FIELDS = ("text", "description", "narrative", "context")
QUERY_RULES = FieldRules([], [], dict.fromkeys(QUERY_FIELDS, True))


def differences(
    past: Sequence[PastText], today: Fields, rules: FieldRules, *, is_query: bool = False
) -> Iterator[Difference]:
    """Yields the revisions at which the text read differently. `past` is every earlier text, oldest first."""
    texts = [*(text.fields for text in past), today]
    for place, text in enumerate(past):
        if text.fields is None:
            yield Difference(text.since, text.until, [])
            continue
        for since, until, choice in rules.choices(text.since, text.until):
            # The text that was graded, and each later one for which the lead kept its grades.
            graded, ask_again = [(choice, text.fields)], False
            for later, after in zip(past[place:], texts[place + 1 :], strict=True):
                ask_again |= later.decision == Decision.ASK_AGAIN
                if later.decision == Decision.KEEP and any(
                    not rules.changed(*one, later.fields or {}) for one in graded
                ):
                    graded.append((rules.shown, after or {}))
            changes = [rules.changed(*one, today) for one in graded]
            alike = [fields for (_, fields), changed in zip(graded, changes, strict=True) if not changed]
            if not alike:
                yield Difference(since, until, changes[-1])
            elif is_query and all(today.keys() - fields.keys() for fields in alike):
                yield Difference(since, until, sorted(today.keys() - alike[-1].keys()), for_people=ask_again)
