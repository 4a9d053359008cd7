"""What judging side by side would take. It makes no call."""

from dataclasses import dataclass
from math import ceil

from core.wording import dollars, duration
from evaluation.pairwise.asking import AT_ONCE
from evaluation.pairwise.plan import Plan

CHARS_A_TOKEN = 4
OUTPUT_TOKENS = 60
SECONDS_A_CALL = 2


@dataclass(frozen=True)
class PairwiseEstimate:
    queries: int
    equal: int
    skipped: int
    cached: int
    # With a model, one of them finds out which parameters its endpoint takes.
    calls: int
    input_tokens: int
    output_tokens: int
    # None where the model has no known price.
    cost: float | None
    seconds: int
    # How many queries the figures are scaled up from, where that is not all of them.
    sampled: int | None = None

    def scaled(self, sampled: int, whole: int) -> "PairwiseEstimate":
        times = whole / sampled
        counts = {name: round(n * times) for name, n in vars(self).items() if name not in ("cost", "sampled")}
        return PairwiseEstimate(**counts, cost=self.cost and self.cost * times, sampled=sampled)

    def figures(self) -> dict[str, str]:
        return {
            "Queries to compare": f"{self.queries:,}",
            "Calls": f"{self.calls:,}",
            "Tokens": f"{self.input_tokens + self.output_tokens:,}",
            "Cost": dollars(self.cost),
            "Time": duration(self.seconds),
        }

    def basis(self) -> str:
        sample = f" All is scaled up from {self.sampled:,} random queries." if self.sampled else ""
        return (
            f"Queries with equal lists need no call: {self.equal:,}. Skipped: {self.skipped:,}. "
            f"Cached answers: {self.cached:,}. Tokens and time are a guess from the length of the text."
            f"{sample}"
        )


def estimate_pairwise(plan: Plan) -> PairwiseEstimate:
    model, lists = plan.judge.model, [lists for meeting in plan.meetings for lists in meeting.lists]
    prompts = [showing.messages(plan.judge.most_chars) for showing in plan.unasked.values()] if model else []
    sent = [sum(len(message["content"]) for message in prompt) // CHARS_A_TOKEN for prompt in prompts]
    sent += [min(sent)] if sent else []
    price = model.price if model else lambda *tokens: 0.0
    return PairwiseEstimate(
        queries=len(lists),
        equal=sum(each.equal for each in lists),
        skipped=sum(len(queries) for meeting in plan.meetings for queries in meeting.skipped.values()),
        cached=len(plan.cached),
        calls=len(sent) or len(plan.unasked),
        input_tokens=sum(sent),
        output_tokens=len(sent) * OUTPUT_TOKENS,
        cost=sum(price(tokens, 0, OUTPUT_TOKENS) for tokens in sent) if price else None,
        seconds=ceil(len(sent) / AT_ONCE) * SECONDS_A_CALL,
    )
