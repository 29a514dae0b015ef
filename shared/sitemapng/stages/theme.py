"""The pages for a theme that reads sitemap.xml in the browser, as Material does."""

from collections.abc import Iterable

from sitemapng.files.run import Run
from sitemapng.model.entry import Entry
from sitemapng.model.urls import BaseUrl

# How a preview build or an old version hides as a whole.
HIDING_REASONS = frozenset({"noindex", "robots"})


def theme_pages(run: Run, base: BaseUrl) -> list[Entry]:
    """The listed pages of the theme. Where all are hidden, navigation still needs them."""
    if not any(shelf.themed for shelf in run.shelves()):
        return []

    def own(entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.themed and base.below(entry.url) is not None]

    return own(run.entries()) or [
        Entry(entry.url) for entry in own(run.left_out_entries()) if entry.reason in HIDING_REASONS
    ]
