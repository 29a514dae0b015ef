"""Which URLs a sitemap may list, also when nobody has said where the site lies."""

from collections import Counter
from functools import cached_property, partial
from itertools import islice

from sitemapng.audit.value_rules import read_url
from sitemapng.model.urls import BaseUrl, likely_bases, origin_of
from sitemapng.pages.site_files import file_for
from sitemapng.sitemaps.discovery import LocalSource, RemoteSource, SitemapSource
from sitemapng.sitemaps.walk import Visit, Walk

_SAMPLED_FILES = 20
_SAMPLED_URLS_OF_A_FILE = 200


class SitemapScope:
    """`base` is the site's base URL: as given, or as the target or its files suggest."""

    def __init__(self, source: SitemapSource) -> None:
        self._source = source
        self.base = self._bound = source.base
        if self.base is None and isinstance(source, RemoteSource):
            self.base = self._bound = BaseUrl(source.folder)
        elif self.base is None and isinstance(source, LocalSource):
            self.base = _guess_base(source)
            # A guessed path is too uncertain to report an error.
            self._bound = self.base and BaseUrl(self.base.origin)

    def objections(self, urls: list[str]) -> list[tuple[int, str]]:
        """The position of each URL that is out of scope, and why it is."""
        if (bound := self._bound) is None:
            return []
        return [(at, why) for at in outside(bound, urls) if (why := self._why(urls[at], bound))]

    def _why(self, url: str, bound: BaseUrl) -> str | None:
        if self._source.base is None and isinstance(self._source, LocalSource):
            return f"it is not on {bound.origin}, where most of the URLs are"
        if url.startswith(f"{bound.origin}/") and self._source.base is None and self._announced:
            return None
        return f"it is outside the base URL {bound.url}"

    def widest(self) -> BaseUrl | None:
        """The base, or its whole host for a sitemap in a subfolder that robots.txt names."""
        if self.base and self.base.path and self._source.base is None and self._announced:
            return BaseUrl(self.base.origin)
        return self.base

    @cached_property
    def _announced(self) -> bool:
        source = self._source
        return isinstance(source, RemoteSource) and source.name in source.announced


def outside(base: BaseUrl, urls: list[str]) -> list[int]:
    """The positions of the URLs that are not below the base."""
    if base.holds_all(urls):
        return []
    return [at for at, url in enumerate(urls) if base.below(url) is None]


def _guess_base(source: LocalSource) -> BaseUrl | None:
    """The URL below which most listed URLs lead to files of the folder."""
    urls = _sample(source)
    if not urls:
        return None
    ((origin, count),) = Counter(map(origin_of, urls)).most_common(1)
    urls = [url for url in urls if origin_of(url) == origin]
    bases = likely_bases(urls, partial(file_for, source.folder))
    holds_most = (base for base in bases if 2 * len(outside(BaseUrl(base), urls)) < count)
    return BaseUrl(next(holds_most, origin))


def _sample(source: SitemapSource) -> list[str]:
    urls: list[str] = []
    visits = (step for step in Walk(source) if isinstance(step, Visit))
    lists = (visit for visit in visits if visit.document.kind != "sitemapindex")
    for visit in islice(lists, _SAMPLED_FILES):
        entries = islice(visit.entries, _SAMPLED_URLS_OF_A_FILE)
        urls += filter(None, (read_url(entry.value("loc") or "")[0] for entry in entries))
        visit.batches.close()
    return urls
