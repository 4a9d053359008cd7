"""Turns a run of chunks into a run of the documents that they were cut from."""

from collections.abc import Iterable

import orjson
import polars as pl

from core.errors import BadInput
from core.wording import quoted
from evaluation.scoring.collection import KEY
from evaluation.scoring.options import Options
from labelling.corpus.display import as_text


def parent_of(options: Options, bodies: Iterable[tuple[str, str | None]]) -> pl.Expr:
    """Returns the id of the whole document for each `document`. An id that names no parent stays.

    `bodies` holds each chunk's id and its fields as JSON, and is read only for a parent field.
    """
    chunk = pl.col("document")
    if options.chunk_separator:
        before_last = rf"(?s)^(.+){pl.escape_regex(options.chunk_separator)}"
        return pl.coalesce(chunk.str.extract(before_last), chunk)
    found = ((key, _field(body, options.parent_field)) for key, body in bodies if body)
    parents = {key: parent for key, parent in found if parent}
    if not parents:
        raise BadInput(f"No document has the field {quoted(options.parent_field)}, so no chunk has a parent.")
    return chunk.replace(parents)


def _field(body: str, name: str) -> str:
    """Reads a field, or one inside another, such as `metadata.source`."""
    value = orjson.loads(body)
    for part in [name] if name in value else name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return as_text(value).strip()


def as_documents(run: pl.DataFrame, parent: pl.Expr, labels: pl.DataFrame) -> pl.DataFrame:
    """Ranks each document by its best chunk, and closes up the ranks of its other chunks.

    A run in which no parent has a label stays as it is. It may list whole documents whose ids happen to
    hold the separator, as a baseline from before chunking does.
    """
    documents = run.with_columns(document=parent).filter(pl.struct(KEY).is_first_distinct())
    if documents.join(labels, on=KEY, how="semi").is_empty():
        return run
    return documents.with_columns(rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("query"))
