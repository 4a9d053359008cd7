"""Sends queries to a search engine over HTTP."""

import asyncio
import os
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from core.errors import BadInput
from core.storable import printable
from labelling.engines.reply import Hit, QueryFailed, RetryableFailure, read_reply
from labelling.engines.settings import EngineSettings

PAUSES = (0.25, 1.0)
LONGEST_WAIT = 60
BUSY_STATUSES = (429, 502, 503, 504)
MOST_REPLY_BYTES = 128 << 20
# An engine that fails this many queries in a row is down, or wrongly set up.
MOST_FAILURES_IN_A_ROW = 20


@dataclass
class Fetched:
    rankings: dict[str, list[str]] = field(default_factory=dict)
    documents: dict[str, str] = field(default_factory=dict)
    # Query id → cause.
    failed: dict[str, str] = field(default_factory=dict)


class Connector:
    def __init__(self, settings: EngineSettings, depth: int) -> None:
        self.settings, self.depth = settings, depth
        self._secret = os.environ.get(settings.auth_env, "").strip() if settings.auth_env else ""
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
