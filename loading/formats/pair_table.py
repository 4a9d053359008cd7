"""Reads the rows of runs and labels, which name a query and a document and may carry their text."""

from dataclasses import dataclass

import polars as pl

from core.text_files import Source
from loading.formats.cells import check_ids, same_text, spelt_one_way, trimmed
from loading.formats.columns import LINE, Columns, plain
from loading.formats.documents import NESTED_FIELDS, fields_json, record_fields

# Columns about the pair or its label. They would tell an annotator the answer, so are never document fields.
NOT_FIELDS = (
    "grade|rating|label|relevan|judg|rater|annotat|assess|score|rank|position|comment|reason|explanation|"
    "query|search|click|^(notes?|source|freeze|options|index|q0|iter.*|tag|run.*|system|rel|pos|user.*|unrateable|column.*)$"
)
NO_QUERIES = pl.DataFrame(schema=dict.fromkeys(("query", "text", "description"), pl.String))
NO_DOCUMENTS = pl.DataFrame(schema=dict.fromkeys(("document", "fields"), pl.String))


@dataclass
class PairTable:
    source: Source
    table: pl.DataFrame
    columns: Columns

    def __post_init__(self) -> None:
        self.query_id = self.columns.find("query_id")
        self.query_text = self.columns.find("query") if self.query_id else self.columns.require("query")
        queries = trimmed(self.table, self.query_id or self.query_text)
        self.pairs = pl.DataFrame(
            {
                "query": queries if self.query_id else spelt_one_way(queries, same_text),
                "document": trimmed(self.table, self.columns.require("document")),
                "line": self.table[LINE],
            }
        )
        check_ids(self.pairs, ["query", "document"], self.source.name)

    def queries(self) -> pl.DataFrame:
        """Returns `query, text, description` for the queries whose text the file gives."""
        if self.query_text is None:
            return NO_QUERIES
        needs = (name for name in self.columns.left if plain(name) in ("informationneed", "querydescription"))
        need = self.columns.chosen.get("description") or next(needs, None)
        return (
            self.pairs.select(
                "query", text=trimmed(self.table, self.query_text), description=trimmed(self.table, need)
            )
            .filter(pl.col("text") != "")
            .unique("query", keep="first", maintain_order=True)
        )

    def documents(self) -> pl.DataFrame:
        """Returns `document, fields`, from the columns that have no other role."""
        left = pl.Series([plain(name) for name in self.columns.left], dtype=pl.String)
        about_pair = left.str.contains(NOT_FIELDS) | (left == "informationneed")
        names = [name for name, skip in zip(self.columns.left, about_pair, strict=True) if not skip]
        if not names or not self.columns.has_header:
            return NO_DOCUMENTS
        filled = pl.DataFrame([self.table[name] != "" for name in names]).max_horizontal()
        rows, ids = self.table.filter(filled), self.pairs["document"].filter(filled)
        first = ids.is_first_distinct()
        rows, ids = rows.filter(first), ids.filter(first)
        if nested := next((name for name in NESTED_FIELDS if name in names), None):
            cells = zip(rows[nested], rows[LINE], strict=True)
            fields = pl.Series(
                [record_fields({nested: c}, self.source, line) for c, line in cells], dtype=pl.String
            )
        else:
            fields = fields_json([rows[name] for name in names])
        return pl.DataFrame({"document": ids, "fields": fields})
