"""Make an entry of a 200 response, and find its links."""

from io import BytesIO

from msgspec import Struct

from sitemapng.contracts import Context
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import INDEX, files_for, identity
from sitemapng.pages.facts import PageFacts, inspect
from sitemapng.pages.hashing import hash_file
from sitemapng.providers.crawler.client import Fetched
from sitemapng.providers.crawler.crawl_options import CrawlOptions
from sitemapng.providers.crawler.crawl_scope import CrawlScope, without_tracking
from sitemapng.providers.page_entries import (
    apply_facts,
    describe_found_page,
)

HTML_TYPES = ("text/html", "application/xhtml+xml")


class CrawledPage(Struct):
    """An entry, and what the crawl goes on with."""

    entry: Entry
    links: set[str] = set()
    # Another spelling of its address, which is listed in its place if it answers too.
    preferred: str | None = None


class PageReader:
    """Describes answers as the folder scan describes files."""

    def __init__(self, options: CrawlOptions, scope: CrawlScope, context: Context) -> None:
        self._options, self._scope, self._context = options, scope, context

    def page(self, url: str, answer: Fetched) -> CrawledPage:
        facts = self._inspect(answer.body, url, answer)
        # Describing the content edits the tree, so the links come first.
        links = facts.links() | set(filter(None, (facts.canonical, facts.redirect)))
        entry = Entry(url, source=url, size=len(answer.body))
        file = files_for(self._context.base.below(url) or "")[0]
        describe_found_page(entry, facts, file, self._context)
        self._apply_headers(entry, answer)
        entry.images = tuple(map(self._scope.public, entry.images))
        shortest = url.removesuffix(INDEX) if identity(url).endswith("/") else url
        preferred = facts.canonical or shortest
        return CrawledPage(
            entry, links, preferred if preferred != url and not entry.reason else None
        )

    def file(self, url: str, answer: Fetched) -> CrawledPage:
        apply_facts(entry := Entry(url, source=url), self._inspect(b"", url, answer))
        self._apply_headers(entry, answer)
        if len(answer.body) <= self._options.max_bytes:
            entry.size = len(answer.body)
            hash_file(entry, BytesIO(answer.body))
        return CrawledPage(entry)

    def _inspect(self, html: bytes, url: str, answer: Fetched) -> PageFacts:
        facts = inspect(html, url, answer.response.headers.items())
        facts.canonical = facts.canonical and self._public(facts.canonical)
        facts.redirect = facts.redirect and self._public(facts.redirect)
        facts.alternates = {code: self._public(to) for code, to in facts.alternates.items()}
        return facts

    def _public(self, url: str) -> str:
        """An app builds links from the request's URL, which may be a preview's."""
        return without_tracking(self._scope.public(url))

    def _apply_headers(self, entry: Entry, answer: Fetched) -> None:
        entry.content_type = answer.response.content_type
        if self._options.dates == "header" and entry.lastmod is None:
            date = answer.response.headers.get("Last-Modified")
            entry.lastmod = self._context.clock.newest_past(date)
            entry.dated_by = entry.lastmod and "the Last-Modified header"
