"""What a 200 answer says about its entry, and where it leads."""

import re
from contextlib import suppress
from hashlib import blake2b

from aiohttp import ClientResponse
from msgspec import Struct

from sitemapng.contracts import Context
from sitemapng.model.entry import Entry
from sitemapng.model.urls import UrlError, resolve_link
from sitemapng.model.values import robots_directives
from sitemapng.providers.crawler.client import Answer
from sitemapng.providers.crawler.links import links_of
from sitemapng.providers.crawler.options import CrawlOptions
from sitemapng.providers.crawler.scope import Scope
from sitemapng.read import built
from sitemapng.read.html import Head, is_same_page, parse_html, read_head, theme_base
from sitemapng.read.http import USER_AGENT

HTML_TYPES = ("text/html", "application/xhtml+xml")
_INDEX = "index.html"
_HEEDED_AGENTS = (None, "googlebot", "bingbot", USER_AGENT)
# "otherbot: noindex" addresses one crawler, and "max-snippet: 20" does not.
_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)", re.I)
_CANONICAL_HEADER = re.compile(r"<([^<>]*)>[^,<]*;\s*rel\s*=\s*\"?canonical", re.I)


class Page(Struct):
    """An entry, and what the crawl goes on with."""

    entry: Entry
    links: set[str] = set()
    # Another spelling of its address, which is listed in its place if it answers too.
    preferred: str | None = None


class PageReader:
    """Describes answers as the folder scan describes files."""

    def __init__(self, options: CrawlOptions, scope: Scope, context: Context) -> None:
        self._options, self._scope, self._context = options, scope, context

    def page(self, url: str, answer: Answer) -> Page:
        base = self._context.base
        document = parse_html(_text(answer))
        head = read_head(document, url)
        entry = self._entry(url, answer, head)
        entry.size, entry.title = len(answer.body), head.title
        file = url.removeprefix(base.url) + _INDEX * url.endswith("/")
        if built.is_error_page(file) or file.endswith("/404.html"):
            entry.leave_out("error-page")
        reads_from = theme_base(document, url)
        entry.themed = reads_from is not None and is_same_page(reads_from, base.url)
        follow = not entry.robots or "nofollow" not in robots_directives(entry.robots)
        links = links_of(document, head.base) if follow else set()
        links.update(filter(None, (head.canonical, head.redirect)))
        built.describe_page(entry, document, head.base, images=self._context.config.images)
        entry.images = tuple(map(self._scope.public, entry.images))
        preferred = head.canonical or (
            url.removesuffix(_INDEX) if url.endswith(f"/{_INDEX}") else url
        )
        return Page(entry, links, preferred if preferred != url and not entry.reason else None)

    def file(self, url: str, answer: Answer) -> Page:
        entry = self._entry(url, answer, Head(url))
        if len(answer.body) <= self._options.max_bytes:
            entry.size = len(answer.body)
            entry.content_hash = blake2b(answer.body, digest_size=12).hexdigest()
        return Page(entry)

    def _entry(self, url: str, answer: Answer, head: Head) -> Entry:
        response, clock = answer.response, self._context.clock
        entry = Entry(url, source=url, content_type=response.content_type)
        if not head.canonical and (link := _canonical_header(response)):
            with suppress(UrlError):
                head.canonical = resolve_link(url, link)
        # An app on a preview server builds these from the address that it was asked at.
        head.canonical = head.canonical and self._scope.public(head.canonical)
        head.redirect = head.redirect and self._scope.public(head.redirect)
        built.apply_head(entry, head)
        if header := _robots_header(response):
            entry.robots = f"{entry.robots}, {header}" if entry.robots else header
            if "noindex" in robots_directives(header):
                entry.leave_out("noindex", "in its X-Robots-Tag header")
        if head.modified:
            entry.lastmod = clock.newest_past(head.modified)
        if entry.lastmod is None and self._options.dates == "header":
            entry.lastmod = clock.newest_past(response.headers.get("Last-Modified"))
            entry.dated_by = entry.lastmod and "the Last-Modified header"
        return entry


def _text(answer: Answer) -> str:
    try:
        return answer.body.decode(answer.response.charset or "utf-8", errors="replace")
    except LookupError:  # A misspelt charset is no reason to lose the page.
        return answer.body.decode(errors="replace")


def _canonical_header(response: ClientResponse) -> str | None:
    match = _CANONICAL_HEADER.search(", ".join(response.headers.getall("Link", ())))
    return match[1] if match else None


def _robots_header(response: ClientResponse) -> str:
    heeded = []
    for header in response.headers.getall("X-Robots-Tag", ()):
        agent = None
        for directive in header.split(","):
            if match := _ADDRESSEE.match(directive):
                agent, directive = match[1].lower(), match[2]
            if agent in _HEEDED_AGENTS:
                heeded.append(directive.strip())
    return ", ".join(heeded)
