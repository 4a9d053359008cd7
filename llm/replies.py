"""Reads what a chat endpoint sent back. A refusal and a cut-off reply both come with status 200."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import orjson

from core.storable import storable
from llm.reply_text import Unusable as Unusable
from llm.reply_text import find_answer

MOST_TOKENS = 10**8
T = TypeVar("T")


class Declined(Unusable):
    """The model refused."""


class CutOff(Unusable):
    def __init__(self) -> None:
        super().__init__("The reply was cut off. A larger max_tokens may help.")


class LateError(Exception):
    """An error in the body, from a gateway that had already sent status 200."""

    def __init__(self, error: object) -> None:
        code = error.get("code") if isinstance(error, dict) else None
        self.error, self.status = error, code if isinstance(code, int) and 400 <= code < 600 else 502


class Usage(NamedTuple):
    """A call's tokens. Those read from the provider's cache and those written to it are among the `sent`."""

    sent: int
    cached: int
    written: int
    cache_writes: int


@dataclass(frozen=True, slots=True)
class Completion:
    model: str
    text: str
    refusal: str
    finish_reason: str
    reasoned: bool
    # None where the endpoint gave no usage.
    usage: Usage | None
    from_ollama: bool = False

    def json_object(self, fields: Collection[str] = ()) -> dict[str, Any]:
        # Gemini adds the cause, as in "content_filter: RECITATION".
        if self.refusal or self.finish_reason.startswith("content_filter"):
            raise Declined(f"The model refused: {self.refusal[:300] or 'content filter'}")
        if self.finish_reason == "length":
            raise CutOff
        return find_answer(self.text, fields)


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
        tagged = "think>" in text or text.startswith(("<reasoning>", "<thought>", "<thinking>"))
        shows_thinking = message.get("reasoning_content") or message.get("reasoning") or tagged
        return Completion(
            model=storable(sent.get("model")),
            text=text,
            refusal=storable(message.get("refusal")),
            finish_reason=finish_reason,
            reasoned=bool(thinking_tokens or shows_thinking or (finish_reason == "length" and not text)),
            usage=usage,
            from_ollama=sent.get("system_fingerprint") == "fp_ollama",
        )
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        return None


def _read_usage(usage: dict[str, Any]) -> tuple[Usage | None, bool]:
    """A completion's `usage`, and whether some of it went on thinking."""
    sent, written, total = (usage.get(f"{kind}_tokens") for kind in ("prompt", "completion", "total"))
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or 0
    # OpenAI and OpenRouter use the first name, and gateways to Anthropic the second.
    cache_writes = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0
    thinking = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    if not (isinstance(sent, int) and sent > 0):
        return None, bool(thinking)
    # Gemini bills thinking as output, but counts it only in the total.
    if isinstance(total, int) and total - sent > (written or 0):
        written, thinking = total - sent, True
    counted = all(isinstance(n, int) and 0 <= n < MOST_TOKENS for n in (sent, cached, written, cache_writes))
    return Usage(sent, cached, int(written or 0), cache_writes) if counted else None, bool(thinking)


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
