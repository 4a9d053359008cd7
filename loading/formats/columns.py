"""Works out which column holds what, from the columns' usual names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.wording import quoted
from loading.formats.options import ROLES, AmbiguousFile, ReadOptions

LINE = "#line"

# For each role, groups of names. The first group with a match is taken, and two matches in it are a doubt.
USUAL_NAMES = {
    "query_id": ["queryid qid topicid topicnumber questionid", "topic"],
    "query": ["query querytext querystring searchterm searchterms searchquery userquery", "keywords keyword"],
    "document": [
        "docid documentid docno corpusid passageid",
        "productid pid itemid sku asin resultid objectid articleid",
        "document doc",
        "id",
        "product result item",
        "itemno itemnumber itemcode productno productnumber productcode articleno articlenumber",
        "url",
    ],
    "grade": ["grade rating relevance label rel judgment judgement relevancegrade relevancescore escilabel"],
    "rater": ["rater annotator assessor raterid annotatorid assessorid useremail judgedby", "judge user"],
    "score": ["score", "similarity relevancescore"],
    "rank": ["rank", "position pos"],
    "run": ["run runid runname system", "runtag"],
    "description": ["description informationneed querydescription", "desc intent"],
    "narrative": ["narrative narr"],
    "tags": ["tags tag", "stratum"],
}
ALL_NAMES = frozenset(" ".join(group for groups in USUAL_NAMES.values() for group in groups).split()) | {
    "text",
    "title",
    "name",
    "question",
    "contents",
}


def plain(name: str) -> str:
    """Normalises a column's name, so that `Query ID`, `query_id` and `queryId` are the same."""
    return re.sub(r"[\W_]", "", name.casefold())


def unnamed(position: int) -> str:
    return f"column {position + 1}"


@dataclass
class Columns:
    """Hands out a table's columns by role, each column once."""

    names: Sequence[str]
    options: ReadOptions
    file: str

    def __post_init__(self) -> None:
        self.names = [name for name in self.names if name != LINE]
        self.chosen = {role: self.named(name, role) for role, name in self.options.columns.items() if name}
        self.taken = set(self.chosen.values())
        self.has_header = self.names != [unnamed(position) for position in range(len(self.names))]

    @property
    def left(self) -> list[str]:
        return [name for name in self.names if name not in self.taken]

    def named(self, name: str, topic: str) -> str:
        matches = [name] if name in self.names else [n for n in self.names if plain(n) == plain(name)]
        if not matches:
            raise self.doubt(f"No column is called {quoted(name)}: there are {quoted(*self.names)}.", topic)
        return matches[0]

    def assume(self, *roles: str | None) -> None:
        """Gives the columns of a table with no header their roles by position, unless the user has chosen
        them.
        """
        for role, name in zip(roles, self.names, strict=False):
            if role and role not in self.options.columns and name not in self.taken:
                self.chosen[role] = name
                self.taken.add(name)

    def find(self, role: str, *more_names: str) -> str | None:
        if role in self.chosen or role in self.options.columns:
            return self.chosen.get(role)
        for group in [*USUAL_NAMES[role], *more_names]:
            matches = [name for name in self.left if plain(name.partition(" (again")[0]) in group.split()]
            if len(matches) > 1:
                raise self.doubt(f"Any of {quoted(*matches)} could hold the {ROLES[role]}.", role)
            if matches:
                self.chosen[role] = matches[0]
                self.taken.add(matches[0])
                return matches[0]
        return None

    def require(self, role: str, *more_names: str) -> str:
        if name := self.find(role, *more_names):
            return name
        raise self.doubt(
            f"None of the columns {quoted(*self.names)} is known to hold the {ROLES[role]}.", role
        )

    def doubt(self, doubt: str, topic: str) -> AmbiguousFile:
        option = "--rater-column NAME, once for each rater" if topic == "raters" else f"--column {topic}=NAME"
        return AmbiguousFile(doubt, option, topic=topic, choices=self.names, file=self.file)
