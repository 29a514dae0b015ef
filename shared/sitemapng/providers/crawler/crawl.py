"""The walk: one level of links after another, so that timing never changes its result."""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter

from sitemapng.contracts import Context
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import identity
from sitemapng.model.urls import UrlError, resolve_link
from sitemapng.net.robots import Robots
from sitemapng.providers.crawler.crawl_options import CrawlOptions
from sitemapng.providers.crawler.crawl_scope import CrawlScope
from sitemapng.providers.crawler.loop import own_loop
from sitemapng.providers.crawler.page_reader import CrawledPage
from sitemapng.providers.crawler.visits import BrokenLink, Moved, Outcome, QueuedLink, Visitor

MAX_REDIRECTS = 10
# Entries flow on to the pipeline after each batch.
_BATCH = 512


class Crawl:
    """One crawl of one site."""

    def __init__(self, options: CrawlOptions, context: Context) -> None:
        self._options, self._context = options, context
        self._scope = CrawlScope(options, context.base)
        self._visitor = Visitor(options, self._scope, context, self._fall_short)
        self._skip = Patterns(options.skip)
        self._robots = Robots()
        # Links as pages spell them, and the URLs that they came to.
        self._known_links: set[str] = set()
        self._seen: set[str] = set()
        self._redirects: dict[str, str] = {}
        self._listed: set[str] = set()
        self._respelled: list[CrawledPage] = []
        self._this_level: list[QueuedLink] = []
        self._next_level: list[QueuedLink] = []
        self._unrequested: list[Entry] = []
        self._queued = 0

    def entries(self) -> Iterator[Entry]:
        if self._scope.is_preview:
            message = (
                f"pages crawled under {self._scope.root.url} are listed under "
                f"{self._context.base.url}"
            )
            self._context.problems.info("preview", message)
        if self._options.obey_robots:
            self._robots = self._visitor.fetch_robots()
        with own_loop() as run:
            client = run(self._visitor.connect(self._robots))
            try:
                for batch in self._batches():
                    outcomes = run(self._visitor.visit_all(batch, client, self._known_links))
                    for link in batch:
                        yield from self._settle(link, outcomes[link.url])
            finally:
                run(self._visitor.disconnect(client))
        if not self._visitor.has_seen_a_page:
            start = self._scope.served(self._scope.start)
            raise SitemapError(f"the start page {start} leads to no HTML page")
        yield from self._unrequested
        yield from (page.entry for page in self._respelled if page.preferred not in self._listed)

    def _batches(self) -> Iterator[list[QueuedLink]]:
        options = self._options
        self._add(QueuedLink(self._scope.start), self._next_level)
        for seed in options.seeds:
            self._add(QueuedLink(self._seed(seed), "option 'seeds'"), self._next_level)
        for _ in range(options.max_depth + 1):
            self._this_level, self._next_level = self._next_level, []
            if not self._this_level:
                return
            # A redirect is no step further, so its target joins the level that is under way.
            while self._this_level:
                links, self._this_level = sorted(self._this_level, key=attrgetter("url")), []
                yield from (links[at : at + _BATCH] for at in range(0, len(links), _BATCH))
        if self._next_level:
            self._fall_short(f"it reached max_depth = {options.max_depth}", self._next_level[0])

    def _seed(self, seed: str) -> str:
        with suppress(UrlError):
            if url := self._scope.find(resolve_link(self._scope.start, seed)):
                return url
        raise SitemapError(f"option 'seeds': '{for_display(seed)}' is not in the crawl's scope")

    def _add(self, link: QueuedLink, level: list[QueuedLink]) -> None:
        limit = self._options.max_pages
        if link.url in self._seen or self._queued > limit:
            return
        self._seen.add(link.url)
        if link.holder and self._skip and (pattern := self._skip.match(self._below(link))):
            self._pass_over(link, Reason.SKIPPED, f"the crawler's 'skip' pattern {pattern}")
            return
        if not self._robots.allows_our_crawler(self._scope.served(link.url)):
            self._forbid(link)
            return
        self._queued += 1
        if self._queued > limit:
            self._fall_short(f"it reached max_pages = {limit}", link)
        else:
            level.append(link)

    def _forbid(self, link: QueuedLink) -> None:
        if link.holder is None:
            self._report(link, "robots.txt forbids it. On your own site, set obey_robots = false.")
        if self._robots.allows(link.url):
            self._pass_over(link, Reason.SKIPPED, "robots.txt blocks this crawler from it")
        else:
            self._pass_over(link, Reason.ROBOTS)

    def _pass_over(self, link: QueuedLink, reason: Reason, detail: str | None = None) -> None:
        if not link.guessed:
            self._unrequested.append(Entry(link.url, source=link.url, reason=reason, detail=detail))

    def _settle(self, link: QueuedLink, outcome: Outcome) -> Iterator[Entry]:
        if isinstance(outcome, CrawledPage):
            yield from self._settle_page(link, outcome)
        elif link.guessed:
            return
        elif isinstance(outcome, Moved):
            yield from self._settle_redirect(link, outcome)
        elif isinstance(outcome, BrokenLink):
            self._report(link, outcome.cause)
            yield Entry(link.url, source=link.holder, reason=Reason.MISSING, detail=outcome.cause)

    def _settle_page(self, link: QueuedLink, page: CrawledPage) -> Iterator[Entry]:
        entry = page.entry
        if not self._robots.allows(entry.url):
            entry.leave_out(Reason.ROBOTS)
        for spelling in sorted(page.links - self._known_links):
            if url := self._scope.find(spelling):
                self._add(QueuedLink(url, link.url), self._next_level)
        self._known_links |= page.links
        if entry.reason is None and page.preferred and (url := self._scope.find(page.preferred)):
            self._add(QueuedLink(url, link.url, guessed=True), self._this_level)
            self._respelled.append(CrawledPage(entry, preferred=url))
        elif entry.reason is None:
            self._listed.add(entry.url)
            yield entry
        elif not link.guessed:
            yield entry

    def _settle_redirect(self, link: QueuedLink, moved: Moved) -> Iterator[Entry]:
        target = moved.target
        if link.holder is None and target in (None, link.url):
            self._report(link, f"it redirects to {moved.location}. Start the crawl there.")
        if target is not None:
            self._redirects[link.url] = target
            if len(link.via) >= MAX_REDIRECTS or self._is_in_loop(link.url):
                self._report(link, "its redirects do not end")
            else:
                self._add(QueuedLink(target, link.holder, (*link.via, link.url)), self._this_level)
        # To the pipeline /a/index.html is /a/, and leaving one out would take both.
        if target is None or target == link.url or identity(target) != identity(link.url):
            where = f"to {self._scope.public(moved.location)}"
            yield Entry(link.url, source=link.url, reason=Reason.REDIRECT, detail=where)

    def _is_in_loop(self, url: str) -> bool:
        step = url
        return any((step := self._redirects.get(step, "")) == url for _ in range(MAX_REDIRECTS))

    def _report(self, link: QueuedLink, cause: str) -> None:
        where = " -> ".join(map(self._scope.served, (*link.via[:1], link.url)))
        if link.holder is None:
            raise SitemapError(f"the start page {where} cannot be crawled: {cause}")
        self._context.problems.warn("broken-link", f"broken link {where}: {cause}", link.holder)

    def _fall_short(self, cause: str, link: QueuedLink) -> None:
        """Report an incomplete crawl. By default it fails, since nobody would notice the gaps."""
        where = self._scope.served(link.url) + (f" (from {link.holder})" if link.holder else "")
        message = f"the crawl is incomplete at {where}: {cause}"
        if self._options.incomplete == "fail":
            raise SitemapError(
                f"{message}. Leave such URLs out with 'skip', or raise the limit if one was "
                'reached. To accept an incomplete sitemap, set incomplete = "warn".'
            )
        self._context.problems.warn("incomplete-crawl", message)

    def _below(self, link: QueuedLink) -> str:
        return self._context.base.below(link.url) or ""
