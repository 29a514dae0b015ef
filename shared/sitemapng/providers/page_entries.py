"""What a page says about its entry, whether a generator, a scan or a crawl has found it."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sitemapng.contracts import Context
from sitemapng.dates.entry_notes import DateNotes, storable
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import path_of_file
from sitemapng.model.urls import BaseUrl
from sitemapng.pages.non_pages import is_error_page, is_feed_file, is_html, why_no_page
from sitemapng.pages.site_files import read_html
from sitemapng.pages.stated_dates import newest_stated

# Most builds parse no page, and list no other file, so these are imported on use.
if TYPE_CHECKING:
    from mimetypes import MimeTypes

    from sitemapng.pages.facts import PageFacts


def apply_facts(entry: Entry, facts: "PageFacts", *other_urls: str) -> None:
    """Leave the entry out if its page says so. `other_urls` are its own, on another base URL."""
    entry.robots = facts.robots
    if objection := facts.objection(*other_urls):
        entry.leave_out(*objection)


def describe_found_page(entry: Entry, facts: "PageFacts", file: str, context: Context) -> None:
    """For a page of which nothing is known but its HTML, as in a scan or a crawl."""
    from sitemapng.pages.content import describe_page

    apply_facts(entry, facts)
    if objection := why_no_page(file, facts.html):
        entry.leave_out(*objection)
    entry.title, entry.alternates = facts.title, facts.alternates or None
    entry.themed = facts.reads_sitemap_of(context.base.url)
    if context.needs_content:
        describe_page(entry, facts.tree, facts.base, images=context.config.images)
    if entry.reason is None:
        entry.lastmod = newest_stated(facts.dates(), context.clock, context.problems, entry.origin)


def drop_dead_images(entry: Entry, base: BaseUrl, folder: Path) -> None:
    def exists(url: str) -> bool:
        path = base.below(url)
        return path is None or os.path.isfile(folder / unquote(path.partition("?")[0]))

    entry.images = tuple(filter(exists, entry.images))


def file_entry(base: BaseUrl, folder: Path, file: str, source_path: str | Path | None) -> Entry:
    """The entry for a file that the user asked for by pattern."""
    from sitemapng.pages.content import describe_page
    from sitemapng.pages.facts import inspect
    from sitemapng.pages.hashing import hash_file

    entry = Entry(base.url + path_of_file(file), source=file, filename=file)
    DateNotes.on(entry).source_path = storable(source_path)
    path = folder / file
    if is_error_page(file):
        entry.leave_out(Reason.ERROR_PAGE)
    if not path.is_file():
        entry.leave_out(Reason.MISSING, "the build wrote no file")
    elif is_feed_file(path):
        entry.leave_out(Reason.NO_PAGE, "a feed")
    elif is_html(file):
        html = read_html(path, "a narrower pattern in 'files'")
        entry.size, entry.content_type = len(html), "text/html"
        apply_facts(entry, facts := inspect(html, entry.url))
        describe_page(entry, facts.tree, entry.url, images=False)
    else:
        entry.size, entry.content_type = path.stat().st_size, _types().guess_type(path.name)[0]
        with path.open("rb") as stream:
            hash_file(entry, stream)
    return entry


@cache
def _types() -> "MimeTypes":
    """Python's own table, since the machine's would make the output differ between machines."""
    from mimetypes import MimeTypes

    return MimeTypes()
