"""Reads files of documents: an id, and any other fields."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from core import limits
from core.text_files import Source
from core.wording import quoted
from loading.formats.cells import both_lines, check_ids, first_repeat, first_row, row_error, trimmed
from loading.formats.columns import LINE, Columns
from loading.formats.json_records import Record, cell, record_batches
from loading.formats.json_values import is_json, parse
from loading.formats.options import DEFAULTS, ReadOptions
from loading.formats.tables import refuse_other_trec_kind, table_batches

# Keys under which Elasticsearch, Quepid and qrelgate itself keep a document's fields.
NESTED_FIELDS = ("_source", "document_fields", "fields")
HEADERLESS_FIELDS = {2: ["text"], 3: ["text", "title"], 4: ["url", "title", "text"]}
ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def read_documents(path: Path | str, *, options: ReadOptions = DEFAULTS) -> pl.DataFrame:
    """Reads `document, fields`, with the fields as the text of a JSON object."""
    return pl.concat(document_batches(path, options=options)).unique("document", maintain_order=True)


def document_batches(path: Path | str, *, options: ReadOptions = DEFAULTS) -> Iterator[pl.DataFrame]:
    """Reads documents a few megabytes at a time. The file is known to be valid only after the last batch."""
    source = Source(path)
    refuse_other_trec_kind(source, "documents", options)
    seen = []
    for batch in _from_json(source, options) if is_json(source) else _from_table(source, options):
        check_ids(batch, ["document"], source.name)
        if row := first_row(batch, pl.col("fields").str.len_chars() > limits.LINE_CHARACTERS):
            cause = f"The document is longer than the limit of {limits.LINE_CHARACTERS:,} characters."
            raise row_error(cause, row, source.name)
        # Copied, because ids that point into the block would keep all of its text in memory.
        batch = batch.with_columns(document=pl.Series(batch["document"].to_list(), dtype=pl.String))
        seen.append(batch.select("document", "line", pl.col("fields").hash()))
        yield batch.select("document", "fields")
    if not seen:
        raise source.error("The file has no rows of data.")
    versions = pl.concat(seen)
    if first_repeat(versions, ["document"]):
        versions = versions.unique(["document", "fields"], keep="first", maintain_order=True)
    if repeat := first_repeat(versions, ["document"]):
        cause = f"Document {quoted(repeat[0]['document'])} comes twice, and differs{both_lines(*repeat)}."
        raise row_error(cause, repeat[1], source.name)


def _from_table(source: Source, options: ReadOptions) -> Iterator[pl.DataFrame]:
    for table in table_batches(source, options=options):
        columns = Columns(table.columns, options, source.name)
        if not columns.has_header and len(columns.names) in HEADERLESS_FIELDS:
            columns.assume("document")
        key = columns.require("document")
        if not columns.left:
            raise source.error("The documents have ids, and no other column to show.")
        fields = [table[name] for name in columns.left]
        if not columns.has_header and (names := HEADERLESS_FIELDS.get(len(columns.names))):
            fields = [field.alias(name) for field, name in zip(fields, names, strict=True)]
        yield pl.DataFrame(
            {"document": trimmed(table, key), "fields": fields_json(fields), "line": table[LINE]}
        )


def fields_json(fields: Sequence[pl.Series]) -> pl.Series:
    """Returns each row's cells as a JSON object."""
    return pl.DataFrame(fields).to_struct().struct.json_encode()


def _from_json(source: Source, options: ReadOptions) -> Iterator[pl.DataFrame]:
    key = None
    for batch in record_batches(source):
        key = key or Columns(list(batch[0][1]), options, source.name).require("document")
        rows = [
            (cell(record.pop(key, None)).strip(), record_fields(record, source, line), line)
            for line, record in batch
        ]
        yield pl.DataFrame(
            rows, {"document": pl.String, "fields": pl.String, "line": pl.UInt32}, orient="row"
        )


def record_fields(record: Record, source: Source, line: int | None) -> str:
    for name in NESTED_FIELDS:
        nested = record.get(name)
        if isinstance(nested, str) and nested.startswith("{"):
            nested = parse(nested, source, line)
        if isinstance(nested, dict):
            record = nested
            break
    try:
        return ENCODER.encode(record)
    except ValueError as error:
        raise source.error("A number is too large to be stored.", line) from error
