"""A page that lists others is as new as its own text, or as the newest page that it shows."""

from collections.abc import Sequence
from functools import cache
from urllib.parse import unquote

from sitemapng.dates.entry_notes import DateNotes
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import page_of


class Listings:
    """Holds the listings back until all other pages are dated."""

    def __init__(self) -> None:
        # Many listings show one page.
        self._key = cache(page_of)
        self._shown: dict[str, Entry | None] = {}
        self._held: list[tuple[Entry, list[str]]] = []

    def expect(self, urls: Sequence[str]) -> None:
        self._shown |= dict.fromkeys(map(self._key, urls))

    def holds_back(self, entry: Entry, shown_urls: Sequence[str]) -> bool:
        """Take an entry that has its own date. What a scanned listing shows is known only now."""
        notes = DateNotes.of(entry)
        is_scanned_post = notes.built_path and notes.stated and not shown_urls
        if is_scanned_post or (self._shown and page_of(entry.url) in self._shown):
            self._shown[page_of(entry.url)] = entry
        if shown_urls:
            self._held.append((entry, list(map(self._key, shown_urls))))
        return bool(shown_urls)

    def dated(self) -> list[Entry]:
        moved = [entry for entry, keys in self._held if self._follow(entry, keys)]
        # One listing can show another.
        while any(page_of(entry.url) in self._shown for entry in moved):
            moved = [entry for entry, keys in self._held if self._follow(entry, keys)]
        return [entry for entry, _ in self._held]

    def _follow(self, listing: Entry, keys: list[str]) -> bool:
        shown = filter(None, map(self._shown.get, keys))
        date, url = max(((page.lastmod or "", page.url) for page in shown), default=("", ""))
        if is_later := date > (listing.lastmod or ""):
            listing.lastmod = date
            listing.dated_by = f"the newest page that it shows: {unquote(url)}"
        return is_later
