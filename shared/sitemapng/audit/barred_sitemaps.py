"""Find the sitemaps that robots.txt keeps search engines from reading."""

from collections.abc import Sequence

from sitemapng.audit.findings import Findings
from sitemapng.audit.listed_urls import Listed
from sitemapng.audit.value_rules import read_url
from sitemapng.model.paths import with_slashes
from sitemapng.model.urls import BaseUrl
from sitemapng.net.robots import Robots
from sitemapng.sitemaps.discovery import LocalSource, SitemapSource
from sitemapng.sitemaps.walk import Visit


class BarredSitemaps:
    """A site none of whose pages may be fetched is hidden on purpose, and gets no finding."""

    def __init__(self, source: SitemapSource, base: BaseUrl | None) -> None:
        self._base = base
        self._robots = _robots_of(source, base)
        # The name of each file that was read, by its URL.
        self._files: dict[str, str] = {}
        self._has_public_page = False

    def add_file(self, visit: Visit) -> None:
        if self._base is None:
            return
        # Beside the announced sitemaps, another may be meant only for the theme.
        if self._robots.sitemaps and not visit.root.announced:
            return
        url = visit.mention.url if visit.mention else visit.root.announced
        url = url or self._base.url + with_slashes(visit.file).rpartition("/")[2]
        if (clean := read_url(url)[0]) and clean.startswith(f"{self._base.origin}/"):
            self._files[clean] = visit.file

    def add_pages(self, mentions: Sequence[Listed]) -> None:
        if self._files and not self._has_public_page:
            urls = [listed.url for listed in mentions]
            self._has_public_page = len(self._robots.forbidden(urls)) < len(urls)

    def finish(self, findings: Findings) -> None:
        urls = list(self._files) if self._has_public_page else []
        for url, fix in self._robots.barred_sitemaps(urls).items():
            message = f"robots.txt disallows this sitemap, so search engines do not read it. {fix}"
            findings.add("sitemap-disallowed", message, self._files[url], url=url)


def _robots_of(source: SitemapSource, base: BaseUrl | None) -> Robots:
    """The rules that crawlers get: those at the root of the real site's host."""
    if not source.is_site or base is None:
        return Robots()
    if isinstance(source, LocalSource):
        return Robots() if base.path else Robots.of_folder(source.folder)
    return Robots() if source.is_copy else source.robots
