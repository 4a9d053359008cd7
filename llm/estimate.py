"""What some calls would take, worked out without making any."""

from dataclasses import dataclass

from core.wording import dollars, duration
from llm.images import text_of
from llm.request import Messages

CHARS_A_TOKEN = 4


def guess_tokens(messages: Messages) -> float:
    """Guesses a prompt's tokens from the length of its text."""
    return sum(len(text_of(message)) for message in messages) / CHARS_A_TOKEN


@dataclass(frozen=True, kw_only=True)
class UsageEstimate:
    calls: int
    input_tokens: int
    output_tokens: int
    # None where the model has no known price.
    cost: float | None
    seconds: float
    # How many answers need no call.
    cached: int

    def figures(self) -> dict[str, str]:
        """The estimate as headings and values, for a page or a terminal."""
        return {
            "Calls": f"{self.calls:,}",
            "Tokens": f"{self.input_tokens + self.output_tokens:,}",
            "Cost": dollars(self.cost),
            "Time": duration(self.seconds),
        }
