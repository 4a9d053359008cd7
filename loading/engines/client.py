"""Sends queries to a search engine over HTTP, and reads the results from its replies.

Anything but a whole, clear list is a failure, never an empty list.
"""

import asyncio
import os
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import aiohttp
import jmespath
import orjson
from yarl import URL

from core.errors import BadInput
from core.limits import ID_CHARACTERS, LINE_CHARACTERS
from core.storable import printable
from loading.engines.document_text import document_fields
from loading.engines.settings import EngineSettings

PAUSES = (0.25, 1.0)
LONGEST_WAIT = 60
BUSY_STATUSES = (429, 502, 503, 504)
MOST_REPLY_BYTES = 128 << 20
# An engine that fails this many queries in a row is down, or wrongly set up.
MOST_FAILURES_IN_A_ROW = 20


class QueryFailed(Exception):
    pass


class RetryableFailure(QueryFailed):
    """A failure that is worth another try."""


class Hit(NamedTuple):
    document: str
    # The text of a JSON object, or None where the engine gave no fields.
    fields: str | None


def read_reply(content: bytes, settings: EngineSettings, depth: int) -> list[Hit]:
    try:
        reply = orjson.loads(content)
        if settings.partial_path and jmespath.search(settings.partial_path, reply):
            raise RetryableFailure(
                "The engine said that its results were partial: it timed out, or a shard failed."
            )
        results = jmespath.search(settings.results_path, reply)
        if not isinstance(results, list):
            raise QueryFailed(f"The reply has no list at {settings.results_path}.")
        hits = [_hit(result, settings) for result in results[:depth]]
    except orjson.JSONDecodeError:
        raise QueryFailed("The reply is not JSON.") from None
    except (jmespath.exceptions.JMESPathError, TypeError):
        raise QueryFailed("The reply doesn't have the shape that the engine's paths expect.") from None
    seen = set()
    for hit in hits:
        if hit.document in seen:
            raise QueryFailed(f"The document {hit.document!r} comes twice in the results.")
        seen.add(hit.document)
    return hits


def _hit(result: Any, settings: EngineSettings) -> Hit:
    found = jmespath.search(settings.id_path, result)
    document = str(found).strip() if type(found) in (str, int) else ""
    if not 0 < len(document) <= ID_CHARACTERS or "\0" in document:
        raise QueryFailed(f"A result has no id at {settings.id_path}: text or a whole number was expected.")
    fields = jmespath.search(settings.fields_path, result)
    fields = document_fields(fields, settings) if isinstance(fields, dict) else {}
    text = orjson.dumps(fields).decode()
    if len(text) > LINE_CHARACTERS:
        raise QueryFailed(f"The document {document!r} is over the limit of {LINE_CHARACTERS:,} characters.")
    return Hit(document, text if fields else None)


@dataclass
class Fetched:
    rankings: dict[str, list[str]] = field(default_factory=dict)
    documents: dict[str, str] = field(default_factory=dict)
    # Query id → cause.
    failed: dict[str, str] = field(default_factory=dict)


class Connector:
    def __init__(self, settings: EngineSettings, depth: int, credentials: str = "") -> None:
        self.settings, self.depth = settings, depth
        self._secret = os.environ.get(settings.auth_env, "").strip() if settings.auth_env else credentials
        if settings.auth_env and not (self._secret and self._secret.isprintable()):
            raise BadInput(
                f"The variable {settings.auth_env} must hold the engine's credentials, and doesn't."
            )
        self._encoded = b64encode(self._secret.encode()).decode()

    async def fetch(
        self, queries: Mapping[str, str], *, concurrency: int, go_on: Callable[[Fetched], bool]
    ) -> Fetched:
        """`go_on` is called after each query. One that is neither ranked nor failed was never asked."""
        fetched, waiting, in_a_row = Fetched(), iter(queries.items()), 0

        async def work(session: aiohttp.ClientSession) -> None:
            nonlocal in_a_row
            for query, text in waiting:
                try:
                    hits = await self._search(session, text)
                except QueryFailed as failure:
                    fetched.failed[query] = str(failure)
                    in_a_row += 1
                else:
                    fetched.rankings[query] = [hit.document for hit in hits]
                    fetched.documents.update((key, fields) for key, fields in hits if fields)
                    in_a_row = 0
                if not go_on(fetched) or in_a_row >= MOST_FAILURES_IN_A_ROW:
                    return

        async with aiohttp.ClientSession(
            headers={"Accept": "application/json", **self._credentials()},
            timeout=aiohttp.ClientTimeout(total=self.settings.timeout),
            # A session cookie could personalise later results.
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as session:
            await asyncio.gather(*(work(session) for _ in range(concurrency)))
        return fetched

    async def _search(self, session: aiohttp.ClientSession, text: str) -> list[Hit]:
        for pause in PAUSES:
            try:
                return await self._ask(session, text)
            except RetryableFailure:
                await asyncio.sleep(pause)
        return await self._ask(session, text)

    async def _ask(self, session: aiohttp.ClientSession, text: str) -> list[Hit]:
        url, body = self.settings.request(text, self.depth)
        content = bytearray()
        try:
            async with session.request(
                "POST" if body else "GET",
                URL(url, encoded=True),
                data=body,
                headers={"Content-Type": "application/json"} if body else None,
                # A redirect could take the credentials, or the request, to a host that nobody named.
                allow_redirects=False,
            ) as response:
                async for piece in response.content.iter_any():
                    content += piece
                    if len(content) > MOST_REPLY_BYTES:
                        raise QueryFailed(f"The reply is over the limit of {MOST_REPLY_BYTES >> 20} MB.")
        except TimeoutError:
            raise RetryableFailure(f"No whole reply came within {self.settings.timeout:g} s.") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise RetryableFailure(f"The request failed: {self._quotable(str(error))}") from None
        if response.status == 200:
            return read_reply(bytes(content), self.settings, self.depth)
        cause = f"HTTP {response.status}: {self._quotable(content[:10_000].decode(errors='replace'))}"
        if response.status not in BUSY_STATUSES:
            raise QueryFailed(cause)
        if (wait := response.headers.get("Retry-After", "")).isdecimal():
            await asyncio.sleep(min(float(wait), LONGEST_WAIT))
        raise RetryableFailure(cause)

    def _credentials(self) -> dict[str, str]:
        schemes = {
            "basic": f"Basic {self._encoded}",
            "bearer": f"Bearer {self._secret}",
            "apikey": f"ApiKey {self._secret}",
        }
        if not self._secret:
            return {}
        if scheme := schemes.get(self.settings.auth.lower()):
            return {"Authorization": scheme}
        return {self.settings.auth: self._secret}

    def _quotable(self, text: str) -> str:
        """Shortens a server's text for a message, and removes any credentials that the server echoed."""
        for secret in filter(None, (self._encoded, self._secret, self._secret.partition(":")[2])):
            text = text.replace(secret, "[credentials]")
        return " ".join(printable(text).split())[:300] or "(no text)"
