"""The tracked files that a page is made of, and how much of each it shows."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from sitemapng.config import Config
from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES, shown_words
from sitemapng.dates.edits.words import Run, runs_of, without_layout, words_of
from sitemapng.dates.history.checkouts import GitHistory, TrackedFile
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.sources.includes import Cut, cuts_of
from sitemapng.dates.sources.page import Page, Part, Source
from sitemapng.dates.sources.search import FEWEST_RUNS, PASSAGE_RUN, TextSearch, Wanted, read_text
from sitemapng.storage.workers import map_pages

_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".ini", ".cfg", ".xml")
# Markup has words of its own, so a page lacks a few even if it shows the whole file.
_SHARE_OF_A_WHOLE_FILE = 0.95
# A renderer adds a word or two of its own, such as "Note".
_FEWEST_BORROWED_WORDS = 3


class _Reading(NamedTuple):
    """A page's own file, and what the page has that its known sources lack."""

    own_path: str | None
    runs: set[Run] = set()
    links: list[str] = []
    language: str | None = None


class SourceFinder:
    def __init__(self, config: Config, history: GitHistory, built: Collection[str]) -> None:
        self._history = history
        self._project, self._language = str(config.folder), config.default_language
        # Many pages can show one module.
        self._words = lru_cache(256)(lambda path: words_of(read_text(path) or ""))
        self._search = cache(lambda home: TextSearch(home, self._project, built, self._words))

    def find(self, pages: list[Page]) -> None:
        history = self._history
        for page in pages:
            page.includes = tuple(self._original(page, path) for path in page.includes)
        history.look_up(path for page in pages for path in (*page.known_paths, *page.includes))
        readings = dict(zip(pages, map_pages(self._read, pages), strict=True))
        # What most pages show belongs to the theme.
        counts = Counter(run for reading in readings.values() for run in reading.runs)
        common = {run for run, count in counts.items() if count > max(len(pages) / 2, 2)}
        wanted: defaultdict[Repository, dict[Page, Wanted]] = defaultdict(dict)
        for page, (own_path, runs, links, language) in readings.items():
            page.own_path, page.borrowed_links = own_path, links
            places = filter(None, map(history.place, page.known_paths))
            page.repositories = list(dict.fromkeys(repository for repository, _ in places))
            if runs and (home := self._home(page)):
                was_watched = bool(own_path and not page.notes.built_path)
                wanted[home][page] = Wanted(runs - common, own_path, language, was_watched)
        history.mark_as_pages(page.own_path for page in pages if page.own_path)
        found = defaultdict(list)
        for home, passages in wanted.items():
            for page, path in self._search(home).sources_of(passages):
                found[page].append(path)
        history.look_up(path for p in pages for path in (p.own_path, *found[p]) if path)
        for page in pages:
            self._add_sources(page, found[page])

    def _home(self, page: Page) -> Repository | None:
        """A generated page's file can lie in a temporary folder."""
        nearest = self._history.readable_repository(page.notes.nearest_path)
        return nearest or self._history.readable_repository(f"{self._project}/-")

    def _original(self, page: Page, path: str) -> str:
        """A plugin can have the site built from a copy of its files, as mkdocs-monorepo does."""
        home = None if self._history.place(path) else self._home(page)
        return (home and self._search(home).original_of(path)) or path

    def _read(self, page: Page) -> _Reading:
        notes, tracked = page.notes, self._history.tracked
        own_path = notes.source_path if tracked(notes.source_path) else None
        # A listing has the dates of what it shows.
        if notes.shows or not (home := self._home(page)):
            return _Reading(own_path)
        # A scan's page that is left out may be too large to read.
        if (notes.built_path and page.entry.reason) or (text := page.read_text()) is None:
            if notes.built_path and not own_path:
                own_path = self._search(home).original_of(notes.built_path)
            return _Reading(own_path)
        text.language = text.language or self._language
        page.text = text if page.includes else None  # A worker keeps it for nothing.
        own_path = own_path or self._search(home).file_of(page.entry.filename or "", text)
        known = list(map(self._words, filter(None, (own_path, *filter(tracked, page.includes)))))
        borrowed = text.borrowed.difference(*known)
        has_passages = not own_path or len(borrowed) >= _FEWEST_BORROWED_WORDS
        runs = _passages(text.words, known) if has_passages else set()
        links = text.links_with(borrowed) if notes.built_path else []
        return _Reading(own_path, runs, links, text.language)

    def _add_sources(self, page: Page, found: list[str]) -> None:
        notes, tracked = page.notes, self._history.tracked
        if page.own_path and (file := tracked(page.own_path)):
            page.sources.append(Source(page.own_path, file, is_own=True))
        page.sources += [Source(p, file) for p in notes.named_sources if (file := tracked(p))]
        others = [path for path in (*page.includes, *found) if path not in notes.named_sources]
        page.text = (page.text or page.read_text()) if others else None
        own_text = (read_text(page.own_path or "") or "") if others else ""
        if page.text:
            page.text.borrowed = set(Counter(page.text.words) - Counter(words_of(own_text)))
        for path in others:
            if (file := tracked(path)) and (source := self._source(page, path, file, own_text)):
                page.sources.append(source)
        if page.text:
            words = [page.text.borrowed.intersection(self._words(s.path)) for s in page.sources]
            counts = Counter(chain.from_iterable(words))
            for source, shared in zip(page.sources, words, strict=True):
                source.own_words = {word for word in shared if counts[word] == 1}
        if not page.sources and notes.built_path and (built := tracked(notes.built_path)):
            page.sources.append(Source(notes.built_path, built, is_own=True))
            page.sources[0].is_build = True

    def _source(self, page: Page, path: str, file: TrackedFile, own_text: str) -> Source | None:
        cuts, is_document = cuts_of(path, own_text), path.endswith(DOCUMENT_SUFFIXES)
        # A whole script can be included to be run, and only the page's text tells.
        is_known = cuts and (is_document or cuts != [Cut()])
        if not (part := Part.WHOLE if is_known else self._part_shown(page, path, own_text)):
            return None
        source = Source(path, file, part)
        source.cuts = cuts if is_known else []
        if page.text and part is Part.WHOLE:
            first_line = source.shown_of(read_text(path) or "").strip().partition("\n")[0]
            source.is_code = bool(first_line) and first_line in page.text.code_lines
        return source

    def _part_shown(self, page: Page, path: str, own_text: str) -> Part | None:
        """None for a file that was only read."""
        text, name = page.text, os.path.basename(path)
        if text is None or not (words := self._words(path)):
            return Part.WHOLE
        is_data = name.lower().endswith(_DATA_SUFFIXES)
        content = read_text(path) or ""
        if is_data or name.lower().endswith((*DOCUMENT_SUFFIXES, ".html", ".txt")):
            distinct = set(shown_words(content))
            if len(distinct.difference(text.words)) <= (1 - _SHARE_OF_A_WHOLE_FILE) * len(distinct):
                return Part.WHOLE
        elif without_layout(content) in text.code:
            return Part.WHOLE
        has_words = not text.borrowed.isdisjoint(words)
        if is_data and has_words and path in page.includes:
            return Part.VALUES
        if not text.runs.isdisjoint(runs_of(words)) or (has_words and name.endswith(".py")):
            return Part.PASSAGES
        if has_words:
            return Part.PASSAGES if name.lower().endswith(DOCUMENT_SUFFIXES) else Part.WHOLE
        # The page asks for it and shows it in another form, such as a diagram.
        if name in own_text or not (page.own_path or name.endswith(".py")):
            return Part.WHOLE
        return Part.PASSAGES if name.endswith(".py") else None


def _passages(words: list[bytes], known: list[list[bytes]]) -> set[Run]:
    """The runs of `words` that lie outside all that the `known` texts have."""
    short = set().union(*(runs_of(each, 3) for each in known))
    is_known = list(map(short.__contains__, runs_of(words, 3)))
    runs = zip(runs_of(words, PASSAGE_RUN), is_known, is_known[2:], strict=False)
    found = {run for run, at_start, at_end in runs if not (at_start or at_end)}
    return found if len(found) >= FEWEST_RUNS else set()
