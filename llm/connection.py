"""Sends one call to an OpenAI-compatible endpoint, and tells what each provider's errors mean."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
import openai
import orjson

from core.errors import BadInput, Stopped
from core.storable import storable
from llm.model import Model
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
GROQ_OUT_OF_ROOM = "max completion tokens reached"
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


class OutOfRoom(Rejected):
    """OpenAI and Groq answer 400 for a structured reply that reached its limit of tokens."""

    def __init__(self, said: str) -> None:
        super().__init__(f"The reply was cut off. {said}", for_its_text=True, unsure=True)


def error_in(body: Any) -> tuple[str, str]:
    """Returns an error body's codes and message. Gemini sends a list, and OpenRouter nests the message."""
    match body:
        case {"message": message, "metadata": {"raw": raw}}:
            return "", f"{message}: {raw}"
        case {"message": message, "failed_generation": str(text)} if text.startswith(GROQ_OUT_OF_ROOM):
            return "", f"{GROQ_OUT_OF_ROOM}. {message}"
        case {"message": message}:
            return f"{body.get('code')} {body.get('type')}", str(message)
        case [{"error": inner}, *_]:
            return error_in(inner)
    return "", str(body or "")


def meaning_of(*, status: int, codes: str, said: str, wait: float | None, url: str) -> Exception:
    """Turns an HTTP error into Fault (try again), Rejected (skip this question) or Stopped (give up)."""
    bad_request, words = status in (400, 422), f"{codes} {said}"
    # OpenRouter's 402 has a Retry-After when it is only the calls in flight that fill the credit.
    if (status == 402 and wait is None) or NO_CREDIT.search(words):
        return Stopped(f"The account at {url} is out of quota (insufficient_quota): {said}")
    if status == 401:
        # Providers quote a part of the key in this message.
        return Stopped(f"{url} did not accept the key (HTTP 401).")
    # One request past the limit of tokens a minute is a 429 that no wait will mend.
    if status == 413 or (bad_request and TOO_LONG.search(words)) or said.startswith("Request too large"):
        return TooLong(said)
    if bad_request and said.startswith(("Could not finish the message", GROQ_OUT_OF_ROOM)):
        return OutOfRoom(said)
    # OpenRouter's moderation answers 403.
    if bad_request or (status == 403 and "input was flagged" in said):
        return Rejected(f"The endpoint rejected the request: {said}", bool(FILTERED.search(words)))
    if status not in (402, 408, 409, 429) and status < 500:
        return Stopped(f"{url} answered HTTP {status}: {said}")
    if wait is None and (named := RETRY_IN.search(said)):
        wait = float(named[1])
    if wait and wait > LONGEST_WAIT:
        return Stopped(f"{url} asks for a wait of {wait / 60:.0f} minutes: {said}")
    return Fault(f"{url} answered HTTP {status}: {said}", wait, throttled=status in (402, 429))


# Given no key, the SDK would send OPENAI_API_KEY, whatever the address.
NO_KEY = "none"
# Local servers take placeholders such as "1", and blotting those out would change a reply.
SHORTEST_REAL_KEY = 12


class Connection:
    def __init__(self, model: Model) -> None:
        self.base_url, secrets = model.base_url, model.secrets()
        self._root, _, self._query = model.base_url.partition("?")
        self._url, self._key = self._address("chat/completions"), secrets.key or _key_from_variable(model)
        headers = {} if self.base_url == OPENAI_URL else _own_headers(self._key or NO_KEY)
        if self._query:
            # Azure's dated API takes a key in its own header, and reads Authorization as a login's token.
            headers["api-key"] = self._key or NO_KEY
        self._headers: dict[str, Any] = {
            **secrets.headers,
            **({"Authorization": openai.omit} if self._query else {}),
        }
        # A server may quote a header's token without its scheme, such as "Bearer".
        self._secrets = [self._key, *(value.split()[-1] for value in secrets.headers.values())]
        extra_body = model.extras.get("extra_body")
        self._body_end = (
            b"," + orjson.dumps(extra_body, option=orjson.OPT_SORT_KEYS)[1:] if extra_body else b"}"
        )
        self._client = openai.AsyncOpenAI(
            base_url=self._root,
            api_key=self._key or NO_KEY,
            max_retries=0,
            timeout=httpx2.Timeout(model.timeout, connect=10),
            default_headers=headers,
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )

    def _address(self, path: str) -> str:
        return f"{self._root}/{path}?{self._query}".removesuffix("?")

    async def models(self, provider: str) -> list[str]:
        """Returns the names in the endpoint's list of models."""
        url, headers = self._address("models"), self._headers
        if provider == "anthropic":
            # This route is of Anthropic's own API, which gives 20 to a page unless it is asked for more.
            own = {"x-api-key": self._key, "anthropic-version": "2023-06-01", "Authorization": openai.omit}
            url, headers = f"{url}?limit=1000", headers | own
        try:
            response = await self._client.get(url, cast_to=httpx2.Response, options={"headers": headers})
            listed = orjson.loads(self._without_key(response.content))["data"] or []
            # Gemini lists "models/NAME", and takes NAME.
            prefix = "models/" if provider == "gemini" else ""
            return sorted({storable(model["id"]).removeprefix(prefix) for model in listed})
        except openai.APIStatusError as error:
            # Providers quote a part of a wrong key, so the body is left out.
            hint = " Check the key." if error.status_code in (401, 403) else ""
            raise Stopped(f"{self.base_url} answered HTTP {error.status_code}.{hint}") from None
        except openai.APIConnectionError:
            raise Stopped(f"No reply from {self.base_url}. Check the address.") from None
        except (ValueError, LookupError, TypeError):
            raise Stopped(f"{self.base_url} sent something that is not a list of models.") from None

    async def close(self) -> None:
        await self._client.close()

    async def send(self, body: bytes) -> tuple[Completion, Mapping[str, str]]:
        try:
            # The raw post skips the SDK's models, which cost more than all the rest of a call.
            response = await self._client.post(
                self._url,
                cast_to=httpx2.Response,
                content=body[:-1] + self._body_end,
                options={"headers": self._headers},
            )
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
        for secret in self._secrets:
            if len(secret) >= SHORTEST_REAL_KEY:
                content = content.replace(secret.encode(), b"[key]")
        return content

    def _safe(self, text: object) -> str:
        said = storable(text)
        for secret in filter(None, self._secrets):
            # A short header value, such as "1", is blotted out only where it stands alone.
            whole = secret == self._key or len(secret) >= SHORTEST_REAL_KEY
            said = re.sub(re.escape(secret) if whole else rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", said)
        return said[:600]

    def _meaning(self, status: int, body: object, headers: Mapping[str, str]) -> Exception:
        codes, said = error_in(body)
        return meaning_of(
            status=status, codes=codes, said=self._safe(said), wait=retry_after(headers), url=self.base_url
        )


async def list_models(model: Model, provider: str) -> list[str]:
    connection = Connection(model)
    try:
        return await connection.models(provider)
    finally:
        await connection.close()


def _key_from_variable(model: Model) -> str:
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else ""
    if model.api_key_env and not (key and key.isascii() and key.isprintable()):
        raise BadInput(
            f"The variable {model.api_key_env} must hold the key for {model.base_url}, and doesn't. "
            "Set it and start qrelgate again, or store the key with the endpoint."
        )
    return key


def _own_headers(key: str) -> dict[str, Any]:
    """Headers for another provider. Those that the SDK takes from the environment are for OpenAI alone."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = {"OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)}
    omitted = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
    return {**omitted, "Authorization": f"Bearer {key}"}
