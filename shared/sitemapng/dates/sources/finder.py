"""The tracked files that a page is made of, and how much of each it shows."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from itertools import chain

from sitemapng.config import Config
from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES, shown_words
from sitemapng.dates.edits.words import PageText, Run, runs_of, without_layout, words_of
from sitemapng.dates.history.checkouts import Evidence, GitHistory, TrackedFile
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.sources.search import FEWEST_RUNS, PASSAGE_RUN, TextSearch, read_text
from sitemapng.model.display import printable
from sitemapng.model.entry import Entry
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.site_files import read_html
from sitemapng.storage.workers import map_pages

_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".ini", ".cfg", ".xml")
# Markup has words of its own, so a page lacks a few even if it shows the whole file.
_SHARE_OF_A_WHOLE_FILE = 0.95
# A renderer adds a word or two of its own, such as "Note".
_FEWEST_BORROWED_WORDS = 3


def key_of(entry: Entry) -> object:
    return entry.filename, entry.source_paths, entry.has_only_creation_date and entry.created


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
        # It is the page's HTML, as a generator wrote it.
        self.is_build = False

    @cached_property
    def is_text(self) -> bool:
        return self.path.endswith(DOCUMENT_SUFFIXES) or read_text(self.path) is not None


class Page:
    """What is found out about an entry."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.known_paths = entry.source_paths
        self.created = entry.created if entry.has_only_creation_date else None
        self.repositories: list[Repository] = []
        self.own_path: str | None = None
        # In a scanned page, the links whose text its own file lacks.
        self.borrowed_links: list[str] = []
        self.sources: list[Source] = []
        # Kept only while a source must be compared with it.
        self.text: PageText | None = None
        self.evidence = Evidence()

    def read_text(self) -> PageText | None:
        """None if what the page shows is not known."""
        entry, article = self.entry, self.entry.article
        # Stored entries can be older than the folder.
        path = entry.built_path or ""
        if article is None and is_html(path) and os.path.isfile(path):
            # Imported here because a generator's build needs no lxml.
            from sitemapng.pages.content import article_of
            from sitemapng.pages.facts import inspect

            html = read_html(path, "'exclude'")
            article = article_of(inspect(html, entry.url).tree)
        return None if article is None else PageText(article)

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
        if self.entry.source_path and os.path.isfile(self.entry.source_path):
            return "git does not track its file"
        if self.entry.filename:
            return "no tracked file was found to be its source. Name one in the option 'sources'"
        return "git does not track its source" if self.known_paths else None


class SourceFinder:
    def __init__(self, config: Config, history: GitHistory, built: Collection[str]) -> None:
        self._history = history
        self._project = str(config.folder)
        # Many pages can show one module.
        self._words = lru_cache(256)(lambda path: words_of(read_text(path) or ""))
        self._search = cache(lambda own: TextSearch(own, self._project, built, self._words))

    def find(self, pages: list[Page]) -> None:
        history = self._history
        history.look_up(path for page in pages for path in page.known_paths)
        passages: defaultdict[Repository, dict[Page, set[Run]]] = defaultdict(dict)
        for page, (own_path, runs, links) in zip(pages, map_pages(self._read, pages), strict=True):
            page.own_path, page.borrowed_links = own_path, links
            places = filter(None, map(history.place, page.known_paths))
            page.repositories = list(dict.fromkeys(repository for repository, _ in places))
            if runs and (repository := self._home(page)):
                passages[repository][page] = runs
        history.mark_as_pages(page.own_path for page in pages if page.own_path)
        found = defaultdict(list)
        for repository, own in passages.items():
            for page, path in self._search(repository).sources_of(_particular(own, len(pages))):
                found[page].append(path)
        history.look_up(path for p in pages for path in (p.own_path, *found[p]) if path)
        for page in pages:
            self._add_sources(page, found[page])

    def _home(self, page: Page) -> Repository | None:
        """A generated page's file can lie in a temporary folder."""
        history = self._history
        own = history.readable_repository(page.entry.nearest_path)
        return own or history.readable_repository(f"{self._project}/-")

    def _read(self, page: Page) -> tuple[str | None, set[Run], list[str]]:
        """Its own file, and the runs of words and the links that its known sources lack."""
        entry, tracked = page.entry, self._history.tracked
        own = entry.source_path if tracked(entry.source_path) else None
        # A listing has the dates of what it shows, and a post is written in its own file.
        if entry.shows or (own and page.created) or not (home := self._home(page)):
            return own, set(), []
        # A scan's page that is left out may be too large to read.
        if (entry.built_path and entry.reason) or (text := page.read_text()) is None:
            if entry.built_path and entry.filename and not own:
                own = self._search(home).original_of(entry.filename, entry.built_path)
            return own, set(), []
        own = own or self._search(home).file_of(entry.filename or "", text)
        known = list(map(self._words, filter(None, (own, *filter(tracked, entry.includes)))))
        borrowed = text.borrowed.difference(*known)
        links = text.links_with(borrowed) if entry.built_path else []
        has_passages = not own or len(borrowed) >= _FEWEST_BORROWED_WORDS
        return own, _passages(text.words, known) if has_passages else set(), links

    def _add_sources(self, page: Page, found: list[str]) -> None:
        entry, tracked = page.entry, self._history.tracked
        if page.own_path and (own := tracked(page.own_path)):
            page.sources.append(Source(page.own_path, own, is_own=True))
        page.sources += [Source(p, file) for p in entry.named_sources if (file := tracked(p))]
        others = [path for path in (*entry.includes, *found) if path not in entry.named_sources]
        page.text = page.read_text() if others else None
        if page.text:
            own_words = Counter(self._words(page.own_path or ""))
            page.text.borrowed = set(Counter(page.text.words) - own_words)
        for path in others:
            if (file := tracked(path)) and (part := self._part_shown(page, path)):
                page.sources.append(Source(path, file, part))
        if page.text:
            words = [page.text.borrowed.intersection(self._words(s.path)) for s in page.sources]
            counts = Counter(chain.from_iterable(words))
            for source, shared in zip(page.sources, words, strict=True):
                source.own_words = {word for word in shared if counts[word] == 1}
        if not page.sources and entry.built_path and (built := tracked(entry.built_path)):
            page.sources.append(Source(entry.built_path, built, is_own=True))
            page.sources[0].is_build = True

    def _part_shown(self, page: Page, path: str) -> Part | None:
        """None for a file that was only read."""
        text, name = page.text, os.path.basename(path)
        if text is None or not (words := self._words(path)):
            return Part.WHOLE
        is_data = name.lower().endswith(_DATA_SUFFIXES)
        content = read_text(path) or ""
        if is_data or name.lower().endswith((*DOCUMENT_SUFFIXES, ".html", ".txt")):
            own = set(shown_words(content))
            if len(own.difference(text.words)) <= (1 - _SHARE_OF_A_WHOLE_FILE) * len(own):
                return Part.WHOLE
        elif without_layout(content) in text.code:
            return Part.WHOLE
        has_words = not text.borrowed.isdisjoint(words)
        if is_data and has_words and path in page.entry.includes:
            return Part.VALUES
        if not text.runs.isdisjoint(runs_of(words)) or (has_words and name.endswith(".py")):
            return Part.PASSAGES
        if has_words:
            return Part.PASSAGES if name.lower().endswith(DOCUMENT_SUFFIXES) else Part.WHOLE
        # The page asks for it and shows it in another form, such as a diagram.
        return Part.WHOLE if name in (read_text(page.own_path or "") or "") else None


def _passages(words: list[bytes], known: list[list[bytes]]) -> set[Run]:
    """The runs of `words` that lie outside all that the `known` texts have."""
    short = set().union(*(runs_of(each, 3) for each in known))
    is_known = list(map(short.__contains__, runs_of(words, 3)))
    runs = zip(runs_of(words, PASSAGE_RUN), is_known, is_known[2:], strict=False)
    found = {run for run, at_start, at_end in runs if not (at_start or at_end)}
    return found if len(found) >= FEWEST_RUNS else set()


def _particular(passages: dict[Page, set[Run]], pages: int) -> dict[Page, set[Run]]:
    """What most pages show belongs to the theme."""
    counts = Counter(run for runs in passages.values() for run in runs)
    common = {run for run, count in counts.items() if count > max(pages / 2, 2)}
    return {page: runs - common for page, runs in passages.items()}
