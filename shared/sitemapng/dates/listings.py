"""A page that lists others is as new as its own text, or as the newest page that it shows."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from sitemapng.model.entry import Entry
from sitemapng.model.spellings import identity


class ListingPages:
    """Holds the listings back until all other pages are dated."""

    def __init__(self) -> None:
        self._identities: dict[str, str] = {}
        self._shown: dict[str, Entry | None] = {}
        self._held: list[Entry] = []

    def __bool__(self) -> bool:
        return bool(self._shown)

    def note(self, entry: Entry) -> None:
        for url in entry.shows:
            if url not in self._identities:
                self._identities[url] = same = identity(url)
                self._shown[same] = None

    def hold_back(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Take entries that have their own dates, and pass on those that are finished."""
        for entry in entries:
            if self._shown and (same := identity(entry.url)) in self._shown:
                self._shown[same] = entry
            # A date without `dated_by` was stated by the author, so keep it.
            if entry.shows and (entry.dated_by or not entry.states_its_date):
                self._held.append(entry)
            else:
                yield entry

    def dated(self) -> list[Entry]:
        listings = self._held
        moved = [entry for entry in listings if self._follow(entry)]
        # One listing can show another.
        while any(identity(entry.url) in self._shown for entry in moved):
            moved = [entry for entry in listings if self._follow(entry)]
        for entry in listings:
            entry.shows = ()
        return self._held

    def _follow(self, listing: Entry) -> bool:
        shown = (self._shown[self._identities[url]] for url in listing.shows)
        return follow_newest(listing, filter(None, shown), listing.lastmod)


def follow_newest(listing: Entry, shown: Iterable[Entry], own_date: str | None) -> bool:
    """Give a listing the date of the newest page that it shows, if that is later than its own."""
    dated = [(page.lastmod, page.url) for page in shown if page.lastmod]
    if not dated or (newest := max(dated))[0] <= (own_date or ""):
        return False
    listing.lastmod = newest[0]
    listing.dated_by = f"the newest page that it shows: {unquote(newest[1])}"
    return True
