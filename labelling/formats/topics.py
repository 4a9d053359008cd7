"""Reads TREC topics, in the old SGML and in XML, as a table."""

import html
import re
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from defusedxml import DefusedXmlException, ElementTree

from labelling.formats.columns import LINE
from labelling.formats.source import Source

SCHEMA = {LINE: pl.UInt32} | dict.fromkeys(("query_id", "query", "description", "narrative"), pl.String)
SGML_TAG = re.compile(r"<(/?[A-Za-z][\w-]{0,20})>")
SGML_CAPTION = re.compile(r"^(Number|Topic|Description|Narrative):\s*", re.IGNORECASE)
Topic = tuple[int | None, dict[str, str]]


def is_topics(source: Source) -> bool:
    if source.is_workbook or not source.head.lstrip().startswith("<"):
        return False
    return source.suffix == ".xml" or bool(re.search(r"<(top|topic)[\s>]", source.head, re.IGNORECASE))


def read_topics(source: Source) -> pl.DataFrame:
    text = source.text()
    topics = _sgml(text) if re.search("<top>", text, re.IGNORECASE) else _xml(text, source)
    if not topics:
        raise source.error("There is no <top> or <topic> element, so these are not TREC topics.")
    rows = [
        (
            line,
            _first(parts, "num", "number", "id"),
            _first(parts, "title", "query"),
            _first(parts, "desc", "description", "question"),
            _first(parts, "narr", "narrative"),
        )
        for line, parts in topics
    ]
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


def _first(parts: dict[str, str], *tags: str) -> str:
    return next((" ".join(parts[tag].split()) for tag in tags if tag in parts), "")


def _sgml(text: str) -> list[Topic]:
    """Parses SGML topics, in which a field has no closing tag and runs to the next tag."""
    topics: list[Topic] = []
    before, *pieces = SGML_TAG.split(text)
    line = 1 + before.count("\n")
    for tag, content in zip(pieces[::2], pieces[1::2], strict=True):
        if tag.lower() == "top":
            topics.append((line, {}))
        elif topics:
            topics[-1][1].setdefault(tag.lower(), SGML_CAPTION.sub("", html.unescape(content).strip()))
        line += content.count("\n")
    return topics


def _xml(text: str, source: Source) -> list[Topic]:
    try:
        root: Element = ElementTree.fromstring(text.lstrip(), forbid_dtd=False)
    except ParseError as error:
        raise source.error(
            f"This is not valid XML: {str(error).partition(':')[0]}.", error.position[0]
        ) from error
    except DefusedXmlException as error:
        raise source.error("XML that declares entities of its own is not read.") from error
    return [
        (None, topic.attrib | {part.tag: "".join(part.itertext()) for part in topic})
        for topic in (root.findall("topic") or root.findall("*/topic") or [root] * (root.tag == "topic"))
    ]
