"""Spell each URL as the hosting service serves it without a redirect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from sitemapng.collect.merge import merged_entry
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import INDEX, identity
from sitemapng.publish.theme import ThemeNotes
from sitemapng.services.speller import Speller
from sitemapng.sites import Site
from sitemapng.storage.run import Run


class UrlStyle:
    """Applies `url_style`, or the service's own style, to a whole run."""

    def __init__(self, url_style: str | None, sites: Sequence[Site]) -> None:
        self._spellers = [(site.base, Speller(site.root, site.base, url_style)) for site in sites]

    def apply(self, run: Run) -> None:
        """Runs after dating, so that the ledger's URLs do not depend on the service."""
        if not any(speller for _, speller in self._spellers):
            return
        irregular = self._irregular_translations(run)

        def change(_: int, entries: list[Entry]) -> list[Entry]:
            listed: defaultdict[str, list[Entry]] = defaultdict(list)
            for entry, url in self._spelled(entries):
                if entry.themed and url != entry.url:
                    ThemeNotes.on(entry).built_url = entry.url
                entry.url = url
                if entry.alternates:
                    entry.alternates = {
                        code: irregular.get(to) or self._linked_as(to)
                        for code, to in entry.alternates.items()
                    }
                listed[identity(url)].append(entry)
            pages = (own[0] if len(own) == 1 else merged_entry(own) for own in listed.values())
            return [*pages, *(entry for entry in entries if entry.reason is not None)]

        run.rework(change)

    def _listed_as(self, url: str, file: str | None) -> str:
        for base, speller in self._spellers:
            if base.below(url) is not None:
                return speller.listed_as(url, file)
        return url

    def _linked_as(self, url: str) -> str:
        """How a page is listed if it was built to the file that its URL names, as most are."""
        return self._listed_as(url, url + INDEX if url.endswith("/") else url)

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
            address = identity(url := self._listed_as(entry.url, entry.filename))
            if address in private or (entry.filename and address in of_files):
                url = entry.url
            if entry.filename:
                of_files.add(identity(url))
            yield entry, url

    def _irregular_translations(self, run: Run) -> dict[str, str]:
        """The pages with alternates for which `_linked_as` is wrong, each with its new URL."""
        if not run.has(lambda category: category.names_translations):
            return {}
        return {
            entry.url: url
            for _, entries in run.partitions()
            for entry, url in self._spelled(entries)
            if entry.alternates and url != self._linked_as(entry.url)
        }
