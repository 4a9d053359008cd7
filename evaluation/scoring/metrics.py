"""Metrics by name, spelt as in ir_measures: `nDCG@10`, `P(rel=2)@5`, `nDCG(dcg='exp-log2')@10`, `AP`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import BadInput

CUTOFFS = (1, 5, 10, 20)
DEEPEST = 1_000_000
GRADED = ("nDCG", "DCG")
BINARY = ("P", "R", "F1", "Success", "RR", "AP")
MEASURES = (*GRADED, *BINARY, "Judged")
# With the other names that ir_measures takes.
SPELLINGS = {name.lower(): name for name in MEASURES} | {
    "map": "AP",
    "mrr": "RR",
    "precision": "P",
    "recall": "R",
}
# Named without a k, these cover the whole list. The others stand for one metric at each default k.
WHOLE_LIST = ("nDCG", "DCG", "RR", "AP")
# These add up over pairs, as a spot check needs.
ADDITIVE = ("DCG", "P")
SPOT_CHECK_LABELS, USUAL_SPOT_CHECK_LABELS = range(20, 5001), 100
SPOT_CHECK_METRIC, RANKING_CHECK_METRIC = "DCG@10", "nDCG@10"
# The most queries that one ranking check puts before people.
MOST_LABEL_QUERIES = 1000
# How far down holes are counted for a metric that covers the whole list.
FIRST_PAGE = 10

_SPELLING = re.compile(
    r"(?P<measure>\w+)"
    r"(?P<setting>\((?:rel=(?P<rel>\d{1,6})|dcg=['\"]?(?P<dcg>log2|exp-log2)['\"]?)\))?"
    r"(?:@(?P<k>\d{1,7}))?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Metric:
    name: str
    measure: str
    k: int | None
    exponential: bool
    relevant_from: int

    @property
    def depth(self) -> int:
        return self.k or FIRST_PAGE


def parse_metric(
    text: str, *, relevant_from: int = 1, exponential: bool = False, cutoffs: Sequence[int] = CUTOFFS
) -> list[Metric]:
    found = _SPELLING.fullmatch(text.replace(" ", ""))
    measure = found and SPELLINGS.get(found["measure"].lower())
    if not found or not measure:
        raise BadInput(
            f"{text!r} is no metric. Use one of {', '.join(MEASURES)}, with a k as in nDCG@10 or P@5."
        )
    if (found["rel"] and measure not in BINARY) or (found["dcg"] and measure not in GRADED):
        raise BadInput(f"{text!r}: {measure} has no setting {found['setting']}.")
    ks: Sequence[int | None] = (
        [int(found["k"])] if found["k"] else [None] if measure in WHOLE_LIST else cutoffs
    )
    if any(k is not None and not 1 <= k <= DEEPEST for k in ks):
        raise BadInput(f"{text!r}: k must be from 1 to {DEEPEST:,}.")
    return [
        Metric(
            name=f"{measure}{found['setting'] or ''}{f'@{k}' if k else ''}",
            measure=measure,
            k=k,
            exponential=found["dcg"].lower() == "exp-log2" if found["dcg"] else exponential,
            relevant_from=int(found["rel"] or relevant_from),
        )
        for k in ks
    ]
