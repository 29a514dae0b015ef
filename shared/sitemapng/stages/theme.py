"""The pages for a theme that reads sitemap.xml in the browser, as Material does."""

from sitemapng.files.run import Run
from sitemapng.model.entry import Entry

# How a preview build or an old version hides as a whole.
HIDING_REASONS = frozenset({"noindex", "robots"})


def theme_pages(run: Run) -> list[Entry]:
    """The listed pages of the theme. Where all are hidden, navigation still needs them."""
    if not any(shelf.themed for shelf in run.shelves()):
        return []
    return [entry for entry in run.entries() if entry.themed] or [
        Entry(entry.url)
        for entry in run.left_out_entries()
        if entry.themed and entry.reason in HIDING_REASONS
    ]
