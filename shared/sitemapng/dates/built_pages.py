"""In a scan, a page's source says what the page states. Its generator's word is not needed."""

import os
import re
from collections.abc import Iterable, Sequence
from datetime import date

from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES, shown_words
from sitemapng.dates.entry_notes import DateNotes, is_pinned
from sitemapng.dates.sources.page import Page
from sitemapng.dates.sources.search import read_text
from sitemapng.model.dates import Clock, from_timestamp, to_timestamp
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import link_from
from sitemapng.pages.metadata import MODIFIED_KEYS
from sitemapng.pages.source_metadata import split_metadata

_DATE_KEYS = (*MODIFIED_KEYS, "date", "date.created", "pubdate", "publishdate", "updateddate")
_DAY_IN_PATH = re.compile(r"(?<!\d)\d{4}([-/])\d\d\1\d\d(?!\d)")
_LOOP = re.compile(r"\{%-?\s*for\b")
_YEAR = re.compile(r"\d{4}")
# A generator may have read a date in another time zone.
_SECONDS_OF_A_DAY = 86_400


def take_dates_from_sources(pages: Iterable[Page], clock: Clock) -> None:
    built = [page for page in pages if page.notes.built_path and not is_pinned(page.entry)]
    # The dates that the generator took from its clock, from the checkout or from git.
    made_up = set()
    for page in built:
        if page.own_path:
            given = page.entry.lastmod
            _state(page, page.sources[0].file.name if page.sources else "", clock)
            made_up |= {given} if not _is_near(page.entry.lastmod, given) else set()
    has_sources = any(page.own_path for page in built)
    for page in (page for page in built if has_sources and not page.own_path):
        if page.entry.lastmod in made_up or _is_day_of_build(page):
            page.entry.lastmod = page.entry.dated_by = page.notes.stated = None


def listed_urls(entry: Entry, page: Page) -> Sequence[str]:
    """What a listing shows. In a scan, these are its links, of which those to posts count."""
    if is_pinned(entry) or not page.borrowed_links:
        return () if is_pinned(entry) else DateNotes.of(entry).shows
    urls = list(filter(None, (link_from(entry.url, link) for link in page.borrowed_links)))
    if page.own_path and page.own_path.lower().endswith(DOCUMENT_SUFFIXES):
        source = read_text(page.own_path) or ""
        is_written_out = bool(shown_words(source)) and not _LOOP.search(source)
    else:
        is_written_out = bool(page.notes.stated and not entry.dated_by)
    # In a post or a page of text, such links are the theme's, as to the next post.
    return [
        u for u in urls if not is_written_out or page_of(u).startswith(page_of(entry.url) + "/")
    ]


def _state(page: Page, name: str, clock: Clock) -> None:
    """A date under another key counts if the generator has used it, and one in the path last."""
    entry, metadata = page.entry, split_metadata(read_text(page.own_path or "") or "")[0]
    others = [text for text in metadata.values() if _YEAR.search(text)]
    used = [text for text in others if _is_near(clock.newest_past(text), entry.lastmod)]
    in_path = [day[0] for day in _DAY_IN_PATH.finditer(name)]
    stated = clock.newest_past(*map(metadata.get, _DATE_KEYS), *used) or clock.newest_past(*in_path)
    pinned = clock.newest_past(metadata.get("sitemap.lastmod"))
    entry.lastmod, entry.dated_by = pinned or stated, None
    page.notes.stated = None if pinned else stated


def _is_near(one: str | None, other: str | None) -> bool:
    return bool(one and other and abs(to_timestamp(one) - to_timestamp(other)) <= _SECONDS_OF_A_DAY)


def _is_day_of_build(page: Page) -> bool:
    if not os.path.isfile(path := page.notes.built_path or ""):
        return False
    written = os.path.getmtime(path)
    days = from_timestamp(written)[:10], date.fromtimestamp(written).isoformat()
    return (page.entry.lastmod or "").removesuffix("T00:00:00Z") in days
