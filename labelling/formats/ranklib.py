"""Reads RankLib's judgment lists, `GRADE qid:N FEATURES # DOCUMENT QUERY`, as a table."""

import re

import polars as pl

from labelling.formats.columns import LINE
from labelling.formats.source import Source

JUDGMENT = re.compile(r"\s*(\S+)\s+qid:([^\s#]++)[^#]*#\s*(?:docid\s*=\s*(\S+).*|(\S+)(.*))")
HEADING = re.compile(r"#\s*qid:([^\s:]+):(.*)")
SCHEMA = {LINE: pl.UInt32} | dict.fromkeys(("query_id", "query", "doc_id", "grade"), pl.String)


def is_ranklib(source: Source) -> bool:
    return not source.is_workbook and bool(re.search(r"^(#|[-\d.]+)[ \t]+qid:\S", source.head, re.MULTILINE))


def read_ranklib(source: Source) -> pl.DataFrame:
    texts, rows = {}, []
    for line, text in enumerate(source.lines(), 1):
        if heading := HEADING.match(text):
            # A heading may end in the query's weight, as in `rambo*1`.
            texts[heading[1]] = re.sub(r"\*\d+$", "", heading[2].strip())
        elif text.strip() and not text.startswith("#"):
            judgment = JUDGMENT.match(text)
            if judgment is None:
                raise source.error("Expected `GRADE qid:N # DOCUMENT`, with the document's id after #.", line)
            grade, query, letor_document, document, comment = judgment.groups("")
            rows.append((line, query, texts.get(query, comment), letor_document or document, grade))
    if not rows:
        raise source.error("The file has no rows of data.")
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")
