"""The pages for a theme that reads sitemap.xml in the browser, as Material does."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from msgspec.structs import replace

from sitemapng.markup.sitemap_xml import whole_file
from sitemapng.model import limits
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.notes import Notes
from sitemapng.model.problems import Problems
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run


class ThemeNotes(Notes, omit_defaults=True):
    key: ClassVar[str] = "theme"

    # The URL as the theme spells it, if the sitemap has another spelling.
    built_url: str | None = None


def theme_pages(run: Run, base: BaseUrl) -> list[Entry]:
    """The listed pages of the theme. Where all are hidden, navigation still needs them."""
    if not run.has(lambda category: category.themed):
        return []

    def own(entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.themed and base.below(entry.url) is not None]

    listed = [
        replace(entry, url=ThemeNotes.of(entry).built_url or entry.url)
        for entry in own(run.entries())
    ]
    return listed or [
        Entry(entry.url)
        for entry in own(run.left_out_entries())
        if entry.reason and entry.reason.hides_site
    ]


def write_theme_list(
    pages: Sequence[Entry], files: FileSet, problems: Problems, styles: Sequence[str] = ()
) -> bool:
    """Write the flat sitemap.xml that Material reads in the browser, if one file can hold it."""
    content = whole_file(SITEMAP_NAME, pages, styles, limits.MAX_URLS)
    if content is None:
        problems.warn(
            "theme-list",
            f"{SITEMAP_NAME} cannot hold all {len(pages):,} pages, so the theme's "
            "instant navigation and version switcher will not work",
        )
    else:
        files.write(SITEMAP_NAME, content)
    return content is not None
