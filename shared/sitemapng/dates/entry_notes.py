"""What providers record about a page, so that it can be dated."""

import os
from typing import ClassVar

from sitemapng.model.entry import Entry
from sitemapng.model.notes import Notes


class DateNotes(Notes, omit_defaults=True):
    key: ClassVar[str] = "dates"

    # The date that the page states. A `lastmod` that equals it gives way to a later edit.
    stated: str | None = None
    # The page's own file or, if a scan found what a generator wrote, that file.
    source_path: str | None = None
    built_path: str | None = None
    # The other files that it was rendered from.
    includes: tuple[str, ...] = ()
    # The further sources that its author names: as globs from the config's folder, and as files.
    source_patterns: tuple[str, ...] = ()
    named_sources: tuple[str, ...] = ()
    # The URLs of the pages that it lists.
    shows: tuple[str, ...] = ()
    # The HTML of the author's part.
    article: str | None = None
    # Its generator reads Markdown as CommonMark, as most do that a scan meets.
    is_commonmark: bool = False

    @property
    def nearest_path(self) -> str | None:
        """A file that lies in the page's repository, if it has one."""
        return self.source_path or self.built_path

    @property
    def source_paths(self) -> tuple[str, ...]:
        """The files that are known to be its sources, before any search."""
        return (*filter(None, [self.nearest_path]), *self.includes, *self.named_sources)


def is_pinned(entry: Entry) -> bool:
    """Whether `sitemap.lastmod`, a row or a transform has set its date, which git leaves."""
    return entry.lastmod is not None and entry.lastmod != DateNotes.of(entry).stated


def storable(path: str | os.PathLike[str] | None) -> str | None:
    """An absolute path. A file's name need not be UTF-8, but all that an entry holds must be."""
    text = os.path.abspath(path) if path else ""
    return text if text and text.encode(errors="ignore").decode() == text else None
