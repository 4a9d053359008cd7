"""Matches the ids and texts in a file to a project's queries and documents."""

import polars as pl
from django.db.models import QuerySet

from core.errors import BadInput
from labelling.formats.cells import same_words
from labelling.formats.options import quoted
from labelling.models.document import Document
from labelling.models.project import Project
from labelling.models.query import Query
from labelling.selectors.among import long_list
from labelling.selectors.frames import frame_of

LOOKUP_KEYS = 100_000


def with_ids(frame: pl.DataFrame, rows: QuerySet[Query] | QuerySet[Document], name: str) -> pl.DataFrame:
    """Adds `NAME_id` for the keys in the column `name`: null for those that are not among the rows."""
    keys = frame[name].unique().sort()
    columns = {name: ("key", pl.String), f"{name}_id": ("pk", pl.Int64)}
    found = (
        frame_of(rows.filter(key__in=long_list(keys.slice(start, LOOKUP_KEYS))), **columns)
        for start in range(0, len(keys) or 1, LOOKUP_KEYS)
    )
    return frame.join(pl.concat(found), on=name, how="left", maintain_order="left")


def query_keys(project: Project, queries: pl.DataFrame, file: str) -> dict[str, str]:
    """Maps a file's query ids to the project's, for queries that the project has under another id with the
    same text.
    """
    texts = dict(project.queries.exclude(text="").values_list("key", "text"))
    exact: dict[str, list[str]] = {}
    loose: dict[str, list[str]] = {}
    for key, text in texts.items():
        exact.setdefault(text, []).append(key)
        loose.setdefault(same_words(text), []).append(key)
    keys = {}
    for key, text in queries.select("query", "text").iter_rows():
        matches = exact.get(text) or loose.get(same_words(text), [])
        if key in texts and (key == text or texts[key] == key or same_words(texts[key]) == same_words(text)):
            continue
        if len(matches) > 1:
            cause = f"The queries {quoted(*matches)} all have the text {quoted(text)}. Name it by its id."
            raise BadInput(cause, file=file)
        if matches:
            keys[key] = matches[0]
        elif key in texts:
            cause = f"Query {quoted(key)} is {quoted(text)} here, and {quoted(texts[key])} in the project."
            raise BadInput(cause, file=file)
    return keys
