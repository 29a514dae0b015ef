"""Compare the listed URLs with the pages of a live site."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from zlib import crc32

from msgspec import Struct

from sitemapng.audit.findings import Findings
from sitemapng.audit.listed_urls import Listed, SitemapFile
from sitemapng.audit.page_findings import (
    DISALLOWED,
    PageFault,
    PageFindings,
    fault_for,
    other_spelling,
)
from sitemapng.model.patterns import Patterns
from sitemapng.model.spellings import files_for, identity
from sitemapng.model.urls import BaseUrl, UrlError, clean_url
from sitemapng.net.http import HttpError
from sitemapng.net.robots import Robots
from sitemapng.pages.facts import PageFacts, inspect
from sitemapng.pages.non_pages import why_no_page
from sitemapng.sitemaps.discovery import RemoteSource
from sitemapng.sitemaps.opener import Opener

DEFAULT_MAX_PAGES = 1_000
AT_ONCE = 4
MAX_PAGE_BYTES = 5 << 20
_MAX_FAILURES_IN_A_ROW = 20


class _LivePage(Struct):
    objection: PageFault | None = None
    html: bytes = b""
    links: list[str] = []


class LiveSite:
    """The pages below `base`, asked for at the site itself or at its staging copy."""

    def __init__(self, source: RemoteSource, base: BaseUrl) -> None:
        self.url = source.folder if source.is_site and source.is_copy else base.url
        self._base = base
        self._client = source.opener.client

    def ask(self, url: str, *, retry: bool = True) -> tuple[int, str | None, PageFacts]:
        """The status, the target of a redirect, and what the page says."""
        client = self._client if retry else self._client.without_retries()
        with client.request(self.url + (self._base.below(url) or "")) as response:
            status, headers = response.status, response.headers
            is_page = status == 200 and "html" in headers.get("Content-Type", "").lower()
            html = response.body.read(MAX_PAGE_BYTES) if is_page else b""
        return status, response.redirect, inspect(html, url, headers.items())


class LivePages:
    """Fetches the pages below `base`."""

    def __init__(
        self,
        source: RemoteSource,
        base: BaseUrl,
        findings: Findings,
        files: list[SitemapFile],
        *,
        ignore: Patterns,
        limit: int,
    ) -> None:
        self.page_findings = PageFindings(findings, files)
        self._site = LiveSite(source, base)
        self._base = base
        self._findings = findings
        self._ignore = ignore
        self._limit = limit
        self._listed: list[Listed] = []
        self._count = 0
        self._robots = Robots()
        self._opener = Opener([self._site.url], source.opener.client.login)
        self._failures = 0

    def add(self, mentions: list[Listed]) -> None:
        wanted = [listed for listed in mentions if self._is_wanted(listed.url)]
        # In the order of a hash, the first are a fair sample.
        wanted.sort(key=lambda listed: crc32(listed.url.encode()))
        self._listed += wanted[: self._limit - len(self._listed)]
        self._count += len(wanted)

    def finish(self, *, complete: bool) -> None:
        site = self._site.url
        try:
            self._robots = self._opener.robots(site)
        except HttpError as error:
            message = f"no page was fetched, because robots.txt cannot be read: {error.cause}"
            self._findings.add("page-unreachable", message, site)
            return
        linked: dict[str, tuple[str, str]] = {}
        pages = self._fetch_all([listed.url for listed in self._listed])
        for listed, page in zip(self._listed, pages, strict=False):
            self.page_findings.add(listed, page.objection, page.html)
            for link in page.links if len(linked) < 10 * self._limit else ():
                linked.setdefault(identity(link), (link, listed.url))
        self.page_findings.finish()
        if self._count > self._limit:
            message = f"only {self._limit:,} of {self._count:,} pages were fetched"
            self._findings.add("page-limit", message, site)
        elif complete and self.page_findings.count == self._count:
            for listed in self._listed:
                linked.pop(identity(listed.url), None)
            self._check_unlisted(sorted(linked.values())[: self._limit - self._count])

    def _check_unlisted(self, links: list[tuple[str, str]]) -> None:
        pages = self._fetch_all([url for url, _ in links])
        for (url, holder), page in zip(links, pages, strict=False):
            file = files_for(self._base.below(url) or "")[0]
            if page.objection is None and not why_no_page(file, page.html):
                message = "the page is linked and indexable, but not listed"
                self._findings.add("page-unlisted", message, holder, url=url)

    def _is_wanted(self, url: str) -> bool:
        path = self._base.below(url)
        return path is not None and not self._ignore.match(path)

    def _fetch_all(self, urls: list[str]) -> Iterator[_LivePage]:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for start in range(0, len(urls), AT_ONCE):
                if self._failures >= _MAX_FAILURES_IN_A_ROW:
                    message = f"{self._failures} pages in a row failed, so no more were fetched"
                    self._findings.add("page-unreachable", message, self._site.url)
                    return
                for page in pool.map(self._fetch, urls[start : start + AT_ONCE]):
                    failed = page.objection and page.objection[0] == "page-unreachable"
                    self._failures = self._failures + 1 if failed else 0
                    yield page

    def _fetch(self, url: str) -> _LivePage:
        if not self._robots.allows(url):
            return _LivePage(DISALLOWED)
        try:
            status, target, facts = self._site.ask(url, retry=not self._failures)
        except HttpError as error:
            return _LivePage(("page-unreachable", error.cause))
        if target:
            return _LivePage(("page-redirect", f"it answers {status} and redirects to {target}"))
        if status != 200:
            code = "page-missing" if status in (404, 410) else "page-unreachable"
            return _LivePage((code, f"it answers {status}"))
        return _LivePage(
            fault_for(facts.objection()) or other_spelling(facts),
            facts.html,
            sorted(self._links_of(facts)),
        )

    def _links_of(self, facts: PageFacts) -> Iterator[str]:
        for link in facts.links():
            with suppress(UrlError):
                # A link with a query may do something, and is seldom a page of its own.
                if "?" not in link and self._is_wanted(url := clean_url(link)):
                    yield url
