"""The pages of a running site, found by following its links."""

from collections.abc import Iterator
from importlib.util import find_spec

from sitemapng.contracts import Context
from sitemapng.model.entry import Entry
from sitemapng.model.problems import MissingExtraError
from sitemapng.providers.crawler.crawl_options import CrawlOptions


class CrawlerProvider(CrawlOptions, frozen=True, kw_only=True):
    """The pages of a running site, found by following its links."""

    def entries(self, context: Context) -> Iterator[Entry]:
        if find_spec("aiohttp") is None:
            raise MissingExtraError("crawling", "http")
        from sitemapng.providers.crawler.crawl import Crawl

        return Crawl(self, context).entries()
