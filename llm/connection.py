"""Sends one call to an OpenAI-compatible endpoint, and tells what each provider's errors mean."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
import openai

from core.errors import BadInput, Stopped
from core.storable import storable
from llm.pace import retry_after
from llm.replies import Completion, LateError, read_completion
from llm.spec import OPENAI_URL

TOO_LONG = re.compile(
    r"context.(length|size|window)|too (long|large)|maximum.{0,20}(tokens|length)", re.IGNORECASE
)
FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|moderation|safety", re.IGNORECASE)
# Anthropic says so with status 400.
NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
# Gemini names its wait in the message.
RETRY_IN = re.compile(r"retry in (\d+(?:\.\d+)?)s")
LONGEST_WAIT = 600


@dataclass
class Fault(Exception):
    """A failure that is worth another try. `unsure` says that the call may have been billed."""

    cause: str
    wait: float | None = None
    throttled: bool = False
    unsure: bool = False


@dataclass
class Rejected(Exception):
    """The endpoint won't take this request. Unless that is `for_its_text`, it says nothing of the model."""

    cause: str
    for_its_text: bool = False
    unsure: bool = False


class TooLong(Rejected):
    def __init__(self, said: str) -> None:
        super().__init__(f"The document is too long for the model: set max_document_chars. {said}", True)
        self.said = said


def error_in(body: Any) -> tuple[str, str]:
    """Returns an error body's codes and message. Gemini sends a list, and OpenRouter nests the message."""
    match body:
        case {"message": message, "metadata": {"raw": raw}}:
            return "", f"{message}: {raw}"
        case {"message": message}:
            return f"{body.get('code')} {body.get('type')}", str(message)
        case [{"error": inner}, *_]:
            return error_in(inner)
    return "", str(body or "")


def meaning_of(*, status: int, codes: str, said: str, wait: float | None, url: str) -> Exception:
    """Turns an HTTP error into Fault (try again), Rejected (skip this question) or Stopped (give up)."""
    bad_request, words = status in (400, 422), f"{codes} {said}"
    if status == 402 or NO_CREDIT.search(words):
        return Stopped(f"The account at {url} is out of quota (insufficient_quota): {said}")
    if status == 401:
        # Providers quote a part of the key in this message.
        return Stopped(f"{url} did not accept the key (HTTP 401).")
    # One request past the limit of tokens a minute is a 429 that no wait will mend.
    if status == 413 or (bad_request and TOO_LONG.search(words)) or said.startswith("Request too large"):
        return TooLong(said)
    if bad_request and said.startswith("Could not finish the message"):
        return Rejected(f"The reply was cut off. {said}", for_its_text=True, unsure=True)
    # OpenRouter's moderation answers 403.
    if bad_request or (status == 403 and "input was flagged" in said):
        return Rejected(f"The endpoint rejected the request: {said}", bool(FILTERED.search(words)))
    if status not in (408, 409, 429) and status < 500:
        return Stopped(f"{url} answered HTTP {status}: {said}")
    if wait is None and (named := RETRY_IN.search(said)):
        wait = float(named[1])
    if wait and wait > LONGEST_WAIT:
        return Stopped(f"{url} asks for a wait of {wait / 60:.0f} minutes: {said}")
    return Fault(f"{url} answered HTTP {status}: {said}", wait, throttled=status == 429)


# Given no key, the SDK would send OPENAI_API_KEY, whatever the address.
NO_KEY = "none"
# Local servers take placeholders such as "1", and blotting those out would change a reply.
SHORTEST_REAL_KEY = 12


class Connection:
    def __init__(self, base_url: str, api_key_env: str = "", timeout: float = 120) -> None:
        self.base_url, self._url = base_url, f"{base_url}/chat/completions"
        self._key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
        if api_key_env and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise BadInput(
                f"The variable {api_key_env} must hold the key for {base_url}, and doesn't. "
                "Set it, and start qrelgate again."
            )
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=self._key or NO_KEY,
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=10),
            default_headers={} if base_url == OPENAI_URL else _own_headers(self._key or NO_KEY),
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()

    async def send(self, body: bytes) -> tuple[Completion, Mapping[str, str]]:
        try:
            # The raw post skips the SDK's models, which cost more than all the rest of a call.
            response = await self._client.post(self._url, cast_to=httpx2.Response, content=body)
        except openai.APIStatusError as error:
            raise self._meaning(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            cause = self._safe(error.__cause__ or error) or "it timed out"
            raise Fault(f"No reply from {self.base_url}: {cause}", unsure=True) from None
        try:
            completion = read_completion(self._without_key(response.content))
        except LateError as late:
            meaning = self._meaning(late.status, late.error, response.headers)
            if isinstance(meaning, Fault) and not meaning.throttled:
                meaning.unsure = True
            raise meaning from None
        if completion:
            return completion, response.headers
        raise Fault(f"{self.base_url} sent something that is not a chat completion.", unsure=True)

    def _without_key(self, content: bytes) -> bytes:
        is_secret = len(self._key) >= SHORTEST_REAL_KEY
        return content.replace(self._key.encode(), b"[key]") if is_secret else content

    def _safe(self, text: object) -> str:
        return (storable(text).replace(self._key, "[key]") if self._key else storable(text))[:600]

    def _meaning(self, status: int, body: object, headers: Mapping[str, str]) -> Exception:
        codes, said = error_in(body)
        return meaning_of(
            status=status, codes=codes, said=self._safe(said), wait=retry_after(headers), url=self.base_url
        )


def _own_headers(key: str) -> dict[str, Any]:
    """Headers for another provider. Those that the SDK takes from the environment are for OpenAI alone."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = {"OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)}
    omitted = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
    return {**omitted, "Authorization": f"Bearer {key}"}
