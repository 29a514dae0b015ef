"""What is found out about a page: the tracked files that it is made of, and its last edit."""

import os
from enum import Enum, auto
from functools import cached_property

from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES
from sitemapng.dates.edits.words import PageText
from sitemapng.dates.entry_notes import DateNotes, is_pinned
from sitemapng.dates.history.checkouts import Evidence, TrackedFile
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.sources.includes import Cut
from sitemapng.dates.sources.search import read_text
from sitemapng.model.display import printable
from sitemapng.model.entry import Entry
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.site_files import read_html


class Part(Enum):
    """How much of a source a page shows."""

    WHOLE = auto()
    PASSAGES = auto()
    VALUES = auto()


class Source:
    """One tracked file of one page."""

    def __init__(
        self, path: str, tracked: TrackedFile, part: Part = Part.WHOLE, *, is_own: bool = False
    ) -> None:
        self.path = path
        self.repository, self.file = tracked
        self.is_own = is_own
        self.part = part
        # The words of the page that no other of its sources has.
        self.own_words: set[bytes] = set()
        # The parts that the page's own text asks for, each of which it shows whole.
        self.cuts: list[Cut] = []
        # The page shows it as code, whatever its format.
        self.is_code = False
        # It is the page's HTML, as a generator wrote it.
        self.is_build = False

    def shown_of(self, text: str) -> str:
        return "\n".join(cut.of(text) for cut in self.cuts) if self.cuts else text

    @cached_property
    def is_text(self) -> bool:
        return self.path.endswith(DOCUMENT_SUFFIXES) or read_text(self.path) is not None


class Page:
    """What is found out about an entry."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.notes = notes = DateNotes.of(entry)
        self.known_paths, self.includes = notes.source_paths, notes.includes
        self.repositories: list[Repository] = []
        self.own_path: str | None = None
        # In a scanned page, the links whose text its own file lacks. A listing's lead to its posts.
        self.borrowed_links: list[str] = []
        self.sources: list[Source] = []
        # Kept only while a source must be compared with it.
        self.text: PageText | None = None
        # Its last visible edit and, if a page shows that, the commit that added it.
        self.evidence = self.creation = Evidence()

    def read_text(self) -> PageText | None:
        """None if what the page shows is not known."""
        entry, article = self.entry, self.notes.article
        # Stored entries can be older than the folder.
        path = self.notes.built_path or ""
        if article is None and is_html(path) and os.path.isfile(path):
            # Imported here because a generator's build needs no lxml.
            from sitemapng.pages.content import article_of
            from sitemapng.pages.facts import as_utf8
            from sitemapng.pages.html import parse_html

            tree = parse_html(as_utf8(read_html(path, "'exclude'")))
            return PageText(article_of(tree), tree.get("lang"))
        return None if article is None else PageText(article, entry.lang)

    @property
    def stated(self) -> str | None:
        return None if is_pinned(self.entry) else self.notes.stated

    @property
    def why_undated(self) -> str | None:
        if self.evidence.commit:
            return "the commit that last changed it is dated in the future"
        if self.evidence.obstacle:
            return f"its git history is missing, because {printable(self.evidence.obstacle)}"
        if self.sources:
            return "git has only a build of it, and no change"
        if self.known_paths and not self.repositories:
            return "it is not in a git repository"
        if self.notes.source_path and os.path.isfile(self.notes.source_path):
            return "git does not track its file"
        if self.entry.filename:
            return "no tracked file was found to be its source. Name one in the option 'sources'"
        return "git does not track its source" if self.known_paths else None
