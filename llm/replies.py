"""Reads what a chat endpoint sent back. A refusal and a cut-off reply both come with status 200."""

import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson

from core.storable import storable

# Some chat templates put `<think>` in the prompt, so that the reply has only its end.
WRAPPED = re.compile(r"\s*+(?:(?![{`]).*?</think>\s*)?(?:```(?:json)?(.*)```\s*|(.*))", re.DOTALL)
MOST_TOKENS = 10**8
T = TypeVar("T")


class Unusable(Exception):
    """The model replied, but not with an answer. The message is the cause."""


class Declined(Unusable):
    """The model refused."""


class LateError(Exception):
    """An error in the body, from a gateway that had already sent status 200."""

    def __init__(self, error: object) -> None:
        code = error.get("code") if isinstance(error, dict) else None
        self.error, self.status = error, code if isinstance(code, int) and 400 <= code < 600 else 502


@dataclass(frozen=True, slots=True)
class Completion:
    model: str
    text: str
    refusal: str
    finish_reason: str
    reasoned: bool
    # Input tokens, how many of them were cached, and output tokens. None where the endpoint gave no usage.
    usage: tuple[int, int, int] | None

    def json_object(self) -> dict[str, Any]:
        # Gemini adds the cause, as in "content_filter: RECITATION".
        if self.refusal or self.finish_reason.startswith("content_filter"):
            raise Declined(f"The model refused: {self.refusal[:300] or 'content filter'}")
        if self.finish_reason == "length":
            raise Unusable("The reply was cut off. A larger max_tokens may help.")
        wrapped = WRAPPED.fullmatch(self.text)
        try:
            found = orjson.loads(wrapped[1] or wrapped[2] or "") if wrapped else None
        except orjson.JSONDecodeError:
            found = None
        if not isinstance(found, dict):
            raise Unusable("The reply was not a JSON object.")
        return found


def read_completion(body: bytes) -> Completion | None:
    """Parses a response body. Returns None if it isn't a chat completion, such as a gateway's HTML page."""
    try:
        sent = orjson.loads(body)
        if sent.get("error"):
            raise LateError(sent["error"])
        choice = sent["choices"][0]
        finish_reason = storable(choice.get("finish_reason"))
        if choice.get("error") or finish_reason == "error":
            raise LateError(choice.get("error") or "The reply broke off.")
        # Gemini sends no message for a prompt that it blocks.
        message = choice.get("message", {}) if finish_reason else choice["message"]
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text, (usage, thinking_tokens) = storable(content), _read_usage(sent.get("usage") or {})
        shows_thinking = message.get("reasoning_content") or message.get("reasoning") or "think>" in text
        return Completion(
            model=storable(sent.get("model")),
            text=text,
            refusal=storable(message.get("refusal")),
            finish_reason=finish_reason,
            reasoned=bool(thinking_tokens or shows_thinking or (finish_reason == "length" and not text)),
            usage=usage,
        )
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        return None


def _read_usage(usage: dict[str, Any]) -> tuple[tuple[int, int, int] | None, bool]:
    """A completion's `usage`, and whether some of it went on thinking."""
    sent, written, total = (usage.get(f"{kind}_tokens") for kind in ("prompt", "completion", "total"))
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    thinking = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    if not (isinstance(sent, int) and sent > 0):
        return None, bool(thinking)
    # Gemini bills thinking as output, but counts it only in the total.
    if isinstance(total, int) and total - sent > (written or 0):
        written, thinking = total - sent, True
    counted = all(isinstance(n, int) and 0 <= n < MOST_TOKENS for n in (sent, cached, written))
    return (sent, cached, int(written or 0)) if counted else None, bool(thinking)


@dataclass(slots=True)
class Answer(Generic[T]):
    """The result of one question: a value or a failure, with the tokens and cost of all its tries."""

    value: T | None = None
    failure: str = ""
    # The failure was the network's or the server's, and says nothing of the model.
    fault: bool = False
    raw: str = ""
    # The name that the endpoint reported, where it replied at all.
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0
