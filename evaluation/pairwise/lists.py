"""Two systems' top results, query by query."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from core.errors import BadInput
from labelling.corpus.display import ShownField

USUAL_K, DEEPEST_K = 5, 50
SKIPPED = {
    "empty": "both lists are empty",
    "not_loaded": "the text of the query or of a result is missing",
    "engine_failed": "an engine failed",
}
# For each query, its documents' ids, best first.
Rankings = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Query:
    text: str
    description: str = ""
    narrative: str = ""


@dataclass(frozen=True)
class Result:
    id: str
    fields: Sequence[ShownField] = ()

    @property
    def text(self) -> str:
        """The result's words. The title comes first, so that it outlasts a cut."""
        ordered = sorted(self.fields, key=lambda shown: shown.kind != "title")
        return "\n".join(shown.value for shown in ordered if shown.is_words)


@dataclass(frozen=True)
class Lists:
    key: str
    query: Query
    a: Sequence[Result]
    b: Sequence[Result]

    @property
    def equal(self) -> bool:
        return len(self.a) == len(self.b) and all(
            x.id == y.id or (x.fields and x.fields == y.fields) for x, y in zip(self.a, self.b, strict=True)
        )


@dataclass
class SystemPair:
    """Two systems to compare, with their lists for each query and the queries that were skipped."""

    a: str
    b: str
    lists: list[Lists] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=lambda: {reason: [] for reason in SKIPPED})


def pair_up_lists(
    two: tuple[str, str],
    rankings: Mapping[str, Rankings],
    queries: Mapping[str, Query],
    results: Mapping[str, Result],
    failed: Collection[str] = (),
) -> SystemPair:
    """Puts two systems' lists together, query by query."""
    systems, sides = SystemPair(*two), [rankings[name] for name in two]
    for key in sorted({*queries, *sides[0], *sides[1]}):
        a, b = ([results.get(document, Result(document)) for document in side.get(key, ())] for side in sides)
        lists = Lists(key, queries.get(key, Query("")), a, b)
        if key in failed:
            systems.skipped["engine_failed"].append(key)
        elif not a and not b:
            systems.skipped["empty"].append(key)
        elif lists.query.text and (lists.equal or all(result.fields for result in a + b)):
            systems.lists.append(lists)
        else:
            systems.skipped["not_loaded"].append(key)
    return systems


def documents_in(rankings: Mapping[str, Rankings]) -> list[str]:
    return list({document for run in rankings.values() for ranking in run.values() for document in ranking})


def systems_to_compare(systems: Sequence[str], written: Sequence[str]) -> list[tuple[str, str]]:
    """Reads which systems to compare, each two written as A:B. With none, each is compared with the first."""
    if len(systems) < 2:
        raise BadInput("Side by side takes at least two systems.")
    twos = []
    for text in written:
        found = [(a, b) for a, b in _splits(text) if a in systems and b in systems and a != b]
        if len(found) != 1:
            raise BadInput(f"{text!r} must name two different systems as A:B, from {', '.join(systems)}.")
        twos += found
    return list(dict.fromkeys(twos)) or [(systems[0], name) for name in systems[1:]]


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Every way to cut a text at a colon, since a system's name may hold one."""
    return ((text[:place], text[place + 1 :]) for place, char in enumerate(text) if char == ":")
