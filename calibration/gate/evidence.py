"""The people's grades and the judge's, side by side, as a look keeps them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from calibration.drift.statistics import CANARIES
from calibration.gate.rules import Evidence
from calibration.gate.samples import SampleProgress, drawable_pairs
from calibration.judges.asking import ask_judge
from calibration.judges.models import Fingerprint
from labelling.pool.models import Pair


def pairs_in(progress: SampleProgress) -> list[Pair]:
    pks = [row.drawn.pair_id for row in progress.rows]
    pairs = Pair.objects.select_related("query", "document").in_bulk(pks)
    return [pairs[pk] for pk in pks]


def canary_pairs(progress: SampleProgress) -> list[Pair]:
    """Returns the look's pairs, and those that come next in the order if they are too few for canaries."""
    pairs, last = pairs_in(progress)[:CANARIES], progress.rows[-1].drawn
    ahead = Pair.objects.pooled().filter(drawn__sample=last.sample_id, drawn__position__gt=last.position)
    for more in (ahead.order_by("drawn__position"), drawable_pairs(last.sample).order_by("draw", "pk")):
        pairs += more[: CANARIES - len(pairs)]
    return pairs


def gather_evidence(
    *, fingerprint: Fingerprint, progress: SampleProgress, earlier: Sequence[Evidence] = (), **asking: Any
) -> list[Evidence]:
    """A pair with no answer at an `earlier` look gets no second chance."""
    unanswered = {(row["query"], row["document"]) for row in earlier if row["judge"] is None}
    pairs = pairs_in(progress)
    asked = [pair for pair in pairs if (pair.query.key, pair.document.key) not in unanswered]
    replies = ask_judge(fingerprint=fingerprint, pairs=asked, **asking)
    return [
        Evidence(
            query=pair.query.key,
            document=pair.document.key,
            people={str(label.member): label.grade for label in row.labels if label.grade is not None},
            judge=replies[pair.pk].grade if pair.pk in replies else None,
        )
        for pair, row in zip(pairs, progress.rows, strict=True)
    ]


def commonest_cause(fingerprint: Fingerprint, progress: SampleProgress, evidence: Sequence[Evidence]) -> str:
    """A sentence on why answers are missing, if any are."""
    rows = zip(progress.rows, evidence, strict=True)
    unanswered = [row.drawn.pair_id for row, seen in rows if seen["judge"] is None]
    failures = fingerprint.replies.filter(pair__in=unanswered, grade=None).order_by("pk")
    causes = list(dict(failures.values_list("pair", "failure")).values())
    # What follows the first sentence is the endpoint's own wording, which differs from pair to pair.
    kinds = [cause.partition(". ")[0] for cause in causes]
    for kind, count in Counter(kinds).most_common(1):
        return f"The commonest cause of a missing answer ({count:,}): {causes[kinds.index(kind)]}"
    return ""
