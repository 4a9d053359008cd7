"""What improving a judge would take. It makes no call."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.improving.rewriting import MOST_GRADINGS, PAIRS_A_ROUND
from calibration.improving.selectors import LEAST_TO_REWRITE, TEACHING_SHARE, panel_choices
from calibration.judges.models import Judge
from calibration.lab.practice import labelled_pairs_to_take, labelled_practice
from calibration.pool_labelling.estimate import ASSUMED_OUTPUT_TOKENS, ASSUMED_SECONDS, usual_prompt_tokens
from llm.estimate import UsageEstimate

# Against a plain call: one with examples or a rewritten prompt, and one that rewrites.
DRAFT_LENGTH, REWRITE_LENGTH = 2.5, 8


@dataclass(frozen=True, kw_only=True)
class ImprovingEstimate(UsageEstimate):
    pairs: int

    def figures(self) -> dict[str, str]:
        return {"Labelled pairs": f"{self.pairs:,}", **super().figures()}


def estimate_improving(judge: Judge, others: Sequence[Judge] = ()) -> ImprovingEstimate:
    """Cached replies aren't counted off, so it often takes less."""
    ids = [
        *labelled_practice(judge.project).values_list("pk", flat=True),
        *labelled_pairs_to_take(judge.project),
    ]
    pairs = len(ids)
    members = {member.pk: member for member in (*judge.panel, *panel_choices(judge, others))}
    # Each is a judge, a number of calls, and how many plain calls one of them is worth.
    work: list[tuple[Judge, int, float]] = [(member, pairs, 1) for member in members.values()]
    if judge.backend.has_prompt and pairs >= LEAST_TO_REWRITE:
        tests, rounds = pairs - pairs // TEACHING_SHARE, MOST_GRADINGS // (2 * PAIRS_A_ROUND)
        work += [(judge, 2 * tests + MOST_GRADINGS, DRAFT_LENGTH), (judge, rounds, REWRITE_LENGTH)]
    sent = written = seconds = 0.0
    cost: float | None = 0.0
    for member, calls, length in work:
        if model := member.own_backend.chat_model:
            each = round(length * usual_prompt_tokens(member.without_fit(), ids))
            reply = round(ASSUMED_OUTPUT_TOKENS * (length if length == REWRITE_LENGTH else 1))
            at_once = 1 if length == REWRITE_LENGTH else member.own_backend.concurrency
            sent, written = sent + calls * each, written + calls * reply
            seconds += calls * ASSUMED_SECONDS * length / at_once
            cost = cost + calls * model.price(each, 0, reply) if model.price and cost is not None else None
    return ImprovingEstimate(
        pairs=pairs,
        calls=sum(calls for _, calls, _ in work),
        input_tokens=round(sent),
        output_tokens=round(written),
        cost=cost,
        seconds=seconds,
        cached=0,
    )
