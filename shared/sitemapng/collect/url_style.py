"""Spell each URL as the hosting service serves it without a redirect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from sitemapng.collect.merge import merged_entry
from sitemapng.config import Config
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import INDEX, identity
from sitemapng.model.urls import BaseUrl
from sitemapng.services.rules import is_on_cloudflare
from sitemapng.storage.run import Run


class UrlStyle:
    """Applies `url_style`. It is false where that changes no URL."""

    def __init__(self, config: Config, bases: Sequence[BaseUrl]) -> None:
        self._style = config.url_style or ("clean" if is_on_cloudflare() else "files")
        self._is_chosen = bool(config.url_style)
        self._bases = bases

    def __bool__(self) -> bool:
        return self._style != "files"

    def listed_as(self, url: str, file: str | None) -> str:
        # Unless the user says so, what is not a built file may be served by something else.
        return self._styled(url) if self._is_chosen or file else url

    def apply(self, run: Run) -> None:
        """Runs after dating, so that the ledger's URLs do not depend on the service."""
        if not self:
            return
        unstyled = self._unstyled_translations(run)

        def change(_: int, entries: list[Entry]) -> list[Entry]:
            listed: defaultdict[str, list[Entry]] = defaultdict(list)
            for entry, url in self._spelled(entries):
                entry.built_url = entry.url if entry.themed and url != entry.url else None
                entry.url = url
                if entry.alternates:
                    entry.alternates = {
                        code: to if to in unstyled else self._styled(to)
                        for code, to in entry.alternates.items()
                    }
                listed[identity(url)].append(entry)
            pages = (own[0] if len(own) == 1 else merged_entry(own) for own in listed.values())
            return [*pages, *(entry for entry in entries if entry.reason is not None)]

        run.rework(change)

    def _styled(self, url: str) -> str:
        if "?" in url or not any(base.below(url) for base in self._bases):
            return url
        url = url.removesuffix(INDEX) if url.endswith(f"/{INDEX}") else url.removesuffix(".html")
        is_home = any(url == base.url for base in self._bases)
        return url.removesuffix("/") if self._style == "bare" and not is_home else url

    def _spelled(self, entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
        """Each listed entry of a partition, with the URL that it gets."""
        # No page may move to the address of one that stays out: `a/` to that of `a.html` or `a`.
        private = {
            identity(entry.url).removesuffix(".html")
            for entry in entries
            if entry.reason and entry.reason.is_private
        }
        of_files = set()
        # `a.html` wins over `a/`, as it does on the service when both exist.
        for entry in sorted((e for e in entries if e.reason is None), key=attrgetter("url")):
            address = identity(url := self.listed_as(entry.url, entry.filename))
            if address in private or (entry.filename and address in of_files):
                url = entry.url
            if entry.filename:
                of_files.add(identity(url))
            yield entry, url

    def _unstyled_translations(self, run: Run) -> set[str]:
        """The pages with alternates that keep their spelling. Links to them must keep it too."""
        if not run.has(lambda category: category.names_translations):
            return set()
        return {
            url
            for _, entries in run.partitions()
            for entry, url in self._spelled(entries)
            if entry.alternates and url != self._styled(entry.url)
        }
