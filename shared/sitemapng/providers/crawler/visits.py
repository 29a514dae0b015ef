"""A crawl's requests, and what each answer turns out to be."""

import asyncio
from collections.abc import Callable, Set
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from sitemapng.contracts import Context
from sitemapng.model.display import for_display
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.net.http import HttpClient, HttpError, RefusedRedirectError
from sitemapng.net.policy import REDIRECTS, describe_status, redirect_target
from sitemapng.net.robots import Robots
from sitemapng.pages.site_files import is_wanted
from sitemapng.providers.crawler.client import CrawlClient, Fetched, Unanswered
from sitemapng.providers.crawler.crawl_options import CrawlOptions
from sitemapng.providers.crawler.crawl_scope import CrawlScope
from sitemapng.providers.crawler.page_reader import HTML_TYPES, CrawledPage, PageReader


class QueuedLink(Struct, frozen=True):
    """A URL to request, and how the crawl came to it."""

    url: str
    holder: str | None = None
    # The URLs that redirected to it, in order.
    via: tuple[str, ...] = ()
    # No page links to it, so do not report it if it is missing.
    guessed: bool = False


class Moved(Struct, frozen=True):
    """A redirect: where to, as the server says it and as a URL in scope."""

    location: str
    target: str | None


class BrokenLink(Struct, frozen=True):
    """A final answer that is no page."""

    cause: str


Outcome = CrawledPage | Moved | BrokenLink | None


class Visitor:
    """Requests links, several at a time. `fall_short` is told of each that gets no answer."""

    def __init__(
        self,
        options: CrawlOptions,
        scope: CrawlScope,
        context: Context,
        fall_short: Callable[[str, QueuedLink], None],
    ) -> None:
        self.has_seen_a_page = False
        self._options, self._scope, self._context = options, scope, context
        self._fall_short = fall_short
        self._reader = PageReader(options, scope, context)
        self._files = Patterns(context.config.files)
        self._done = 0

    def fetch_robots(self) -> Robots:
        origin = self._scope.root.origin
        client = HttpClient(
            self._options.retry_policy, self._options.timeout, login=self._scope.login
        )
        host = urlsplit(origin).hostname
        try:
            return Robots.of_server(origin, client, lambda url: urlsplit(url).hostname == host)
        except RefusedRedirectError as error:
            advice = "That is another host. If the site has moved, start the crawl there."
            raise SitemapError(f"{error}. {advice}") from None
        except HttpError as error:
            raise SitemapError(
                f"{error}. No page can be crawled until robots.txt can be read."
            ) from None

    async def connect(self, robots: Robots) -> CrawlClient:
        delay = max(self._options.delay, robots.crawl_delay)
        return CrawlClient(self._options, self._scope, delay)

    async def disconnect(self, client: CrawlClient) -> None:
        """After a failure or Ctrl-C, requests are still under way."""
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await client.close()

    async def visit_all(
        self, batch: list[QueuedLink], client: CrawlClient, known_links: Set[str]
    ) -> dict[str, Outcome]:
        """By URL. To save memory, a page keeps only the links that are not known yet."""
        outcomes: dict[str, Outcome] = {}
        links = iter(batch)

        async def work() -> None:
            for link in links:
                try:
                    outcomes[link.url] = await self._visit(link.url, client, known_links)
                except Unanswered as error:
                    outcomes[link.url] = None
                    self._fall_short(str(error), link)
                self._done += 1
                self._context.progress(self._done)

        await asyncio.gather(*(work() for _ in range(min(self._options.concurrency, len(batch)))))
        return outcomes

    async def _visit(self, url: str, client: CrawlClient, known_links: Set[str]) -> Outcome:
        served, limit, wanted = self._scope.served(url), self._options.max_bytes, self._wants(url)
        answer = await client.get(served, limit, lambda kind: wanted or kind in HTML_TYPES)
        if answer.response.status != 200:
            return self._refusal(served, answer)
        if answer.response.content_type not in HTML_TYPES:
            return self._reader.file(url, answer) if wanted else None
        if len(answer.body) > limit:
            raise Unanswered(f"the page is larger than max_bytes = {limit}")
        self.has_seen_a_page = True
        page = self._reader.page(url, answer)
        page.links = page.links - known_links
        return page

    def _refusal(self, served: str, answer: Fetched) -> Moved | BrokenLink:
        status, location = answer.response.status, answer.response.headers.get("Location")
        if status not in REDIRECTS or not location:
            return BrokenLink(describe_status(status))
        if (target := redirect_target(served, status, location)) is None:
            return Moved(for_display(location), None)
        return Moved(target, self._scope.find(target))

    def _wants(self, url: str) -> bool:
        """Whether `files` asks for a URL, should it turn out to be no HTML."""
        if not self._files:
            return False
        file = unquote((self._context.base.below(url) or "").partition("?")[0])
        return is_wanted(file, self._files, self._context.config.indexnow_key)
