"""Recognises a TREC file that was given as the wrong kind.

These files have no header, so it could otherwise be read without complaint.
"""

import re

from labelling.formats.options import ReadOptions
from labelling.formats.source import Source

LINES_LOOKED_AT = 20
SHAPES = {
    "labels": ("the four columns of TREC qrels", re.compile(r"\S+\s+(Q?0|\d\.5)\s+\S+\s+-?\d+")),
    "runs": ("the six columns of a TREC run", re.compile(r"\S+\s+Q0\s+\S+\s+\d+\s+\S+\s+\S+")),
}


def refuse_other_trec_kind(source: Source, wanted: str, options: ReadOptions) -> None:
    if source.is_workbook or options.columns:
        return
    lines = list(filter(None, map(str.strip, source.head.splitlines()[:LINES_LOOKED_AT])))
    for kind, (description, shape) in SHAPES.items():
        if kind != wanted and lines and all(map(shape.fullmatch, lines)):
            raise source.error(f"This has {description}, so it holds {kind}, not {wanted}.")
