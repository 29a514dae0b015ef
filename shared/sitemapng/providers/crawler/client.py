"""Polite requests: paced, tried again after a failure, and bounded in size and time."""

import asyncio
from collections.abc import Callable
from time import monotonic

import aiohttp
from msgspec import Struct
from yarl import URL

from sitemapng.model.display import for_display
from sitemapng.net import policy
from sitemapng.net.http import cause_of
from sitemapng.net.login import authorization
from sitemapng.providers.crawler.crawl_options import CrawlOptions
from sitemapng.providers.crawler.crawl_scope import CrawlScope

# A Content-Security-Policy alone often passes aiohttp's own limit of 8 kB.
_MAX_HEADER_BYTES = 1 << 16


class Unanswered(Exception):
    """A request failed, so we cannot tell whether the page exists."""


class Fetched(Struct, frozen=True):
    """The final response for a URL, after any retries."""

    response: aiohttp.ClientResponse
    # Empty where it was not wanted, and cut short once it is over the limit.
    body: bytes


class CrawlClient:
    """Shares one pace among all requests. Create it inside the event loop."""

    def __init__(self, options: CrawlOptions, scope: CrawlScope, delay: float) -> None:
        self._options = options
        self._proxy = policy.proxy_for(scope.root.url)
        self._delay = delay
        # The request for robots.txt was the first.
        self._next_start = monotonic() + delay * options.obey_robots
        self._deadline = monotonic() + options.max_seconds
        # Every request of a crawl goes to the one origin.
        login = authorization(scope.root.url, scope.login)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers=policy.HEADERS | login | {"Accept": "text/html, */*;q=0.8"},
            timeout=aiohttp.ClientTimeout(total=options.timeout),
            # Search engines keep no cookies either.
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=_MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, url: str, limit: int, wants: Callable[[str], bool]) -> Fetched:
        """The answer to GET, with up to `limit` bytes if it is a 200 of a type that is wanted."""
        retries = self._options.retry_policy
        for attempt in range(retries.count + 1):
            await self._wait_for_turn()
            asked = ""
            try:
                async with self._session.get(
                    URL(url, encoded=True), allow_redirects=False, proxy=self._proxy
                ) as response:
                    if not policy.is_transient(response.status):
                        wanted = response.status < 300 and wants(response.content_type)
                        return Fetched(response, await _read(response, limit) if wanted else b"")
                cause = f"the server answered {response.status}"
                asked = response.headers.get("Retry-After", "")
            except TimeoutError:
                cause = (
                    f"no complete answer arrived within timeout = {self._options.timeout:g} seconds"
                )
            except aiohttp.ClientConnectorCertificateError as error:
                raise Unanswered(cause_of(error.certificate_error)) from None
            except aiohttp.ClientError as error:
                cause = for_display(" ".join(str(error).split())) or type(error).__name__
            if (wait := retries.pause(attempt, asked)) > retries.longest_pause:
                # Nothing more is asked of a server that has said to stay away.
                self._next_start = float("inf")
                raise Unanswered(f"{cause}, and asks for a pause of {wait:,.0f} seconds")
            self._pause(wait)
        raise Unanswered(cause)

    def _pause(self, seconds: float) -> None:
        """Pause all requests, so as not to add load to a struggling server."""
        self._next_start = max(self._next_start, monotonic() + seconds)

    async def _wait_for_turn(self) -> None:
        while max(now := monotonic(), self._next_start) <= self._deadline:
            if now >= self._next_start:
                self._next_start = now + self._delay
                return
            await asyncio.sleep(self._next_start - now)
        if self._next_start == float("inf"):
            raise Unanswered("the server has asked for a long pause")
        raise Unanswered(
            f"the crawl would take longer than max_seconds = {self._options.max_seconds:g}"
        )


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    chunks, size = [], 0
    while size <= limit and (chunk := await response.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)
