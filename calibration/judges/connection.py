"""One call to an OpenAI-compatible endpoint."""

import os
from collections.abc import Mapping
from typing import Any

import httpx2
import openai

from calibration.judges.completion import Completion, LateError, read_completion
from calibration.judges.failures import Fault, error_in, meaning_of
from calibration.judges.pace import retry_after
from calibration.judges.spec import OPENAI_URL
from core.errors import BadInput
from core.storable import storable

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
    """Without those that the SDK takes from the environment, which are meant for OpenAI alone."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = {"OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)}
    omitted = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
    return {**omitted, "Authorization": f"Bearer {key}"}
