"""The last commit that changed what each page shows."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice, repeat

from sitemapng.config import Config
from sitemapng.dates.built_pages import take_dates_from_sources
from sitemapng.dates.edits.documents import Document
from sitemapng.dates.edits.excerpts import Edit
from sitemapng.dates.entry_notes import DateNotes, is_pinned
from sitemapng.dates.history import ci
from sitemapng.dates.history.checkouts import Evidence, GitHistory, evidence_of
from sitemapng.dates.history.git import GitError
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.history.versions import Change
from sitemapng.dates.sources.finder import SourceFinder
from sitemapng.dates.sources.page import Page, Part, Source
from sitemapng.dates.sources.search import as_text
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.shown_dates.notes import ShownNotes

# How many changes of each page are compared in each round. Each round can cost a fetch.
_ROUNDS = (1, 4, 16, 64, 256, 1024)
_CHANGES_IN_MEMORY = 1_000
_NO_REPOSITORY = (
    "the sources are not in a git repository. Build from a git clone. "
    "In a container, install git before the checkout step."
)

_Step = tuple[Source, Change]


class LastEdits:
    """It remembers its answers, because a build can ask twice and must get the same."""

    def __init__(self, config: Config, history: GitHistory, built: Collection[str]) -> None:
        self._history = history
        self._finder = SourceFinder(config, history, built)
        self._pages: dict[object, Page] = {}
        # Many sites are not in git, so that is news only where dates are counted on.
        self._needs_git = config.require_dates or ci.is_running()
        self._needs_creations = bool(config.shown and config.shown.enable_creation_date)

    def page(self, entry: Entry) -> Page:
        return self._pages.get(_key_of(entry)) or Page(entry)

    def read(self, entries: Iterable[Entry], clock: Clock) -> None:
        """Find the sources and the date of many pages at once."""
        entries = (e for e in entries if (notes := DateNotes.of(e)).source_paths or notes.article)
        new = {key: Page(entry) for entry in entries if (key := _key_of(entry)) not in self._pages}
        self._pages |= new
        self._finder.find(list(new.values()))
        take_dates_from_sources(new.values(), clock)
        walks = {}
        for page in new.values():
            if error := next((each.error for each in page.repositories if each.error), None):
                page.evidence = Evidence(obstacle=error)
            elif self._needs_git and page.known_paths and not page.repositories:
                page.evidence = Evidence(obstacle=_NO_REPOSITORY)
            else:
                walks[page] = _steps(page)
        try:
            self._walk(walks)
        except GitError as failure:
            for page in walks:
                page.evidence = Evidence(obstacle=str(failure))
        if self._needs_creations:
            from sitemapng.dates.creation import find_creations

            unstated = (page for page in new.values() if not ShownNotes.of(page.entry).created)
            for page, creation in find_creations(unstated).items():
                page.creation = creation
        for page in new.values():
            page.text = None

    def _walk(self, walks: dict[Page, Iterator[_Step]]) -> None:
        """Each page leaves `walks` when it has its answer."""
        for size in _ROUNDS:
            # The pages take turns, so that those which share an edit ask about it together.
            steps = [
                (page, *step)
                for _ in range(size)
                for page, walk in walks.items()
                for step in islice(walk, 1)
            ]
            for page in walks.keys() - {page for page, _, _ in steps}:
                del walks[page]
            present = {each: each.obtain(blobs) for each, blobs in _blobs(steps).items()}
            for start in range(0, len(steps), _CHANGES_IN_MEMORY):
                some = [s for s in steps[start : start + _CHANGES_IN_MEMORY] if s[0] in walks]
                versions = _Versions(some, present)
                for page, source, change in some:
                    if page in walks and (found := versions.evidence(page, source, change)):
                        page.evidence = found
                        del walks[page]
        for page, walk in walks.items():
            for source, change in islice(walk, 1):
                page.evidence = evidence_of(source.repository, source.file, change)


class _Versions:
    """The contents of the files before and after some changes."""

    def __init__(
        self, steps: list[tuple[Page, Source, Change]], present: dict[Repository, set[str]]
    ) -> None:
        self._texts: dict[str | None, str | None] = {None: ""}
        for repository, blobs in _blobs(steps).items():
            for blob, content in repository.contents(blobs & present[repository]).items():
                self._texts[blob] = as_text(content)
        self._edit = lru_cache(256)(Edit)

    def evidence(self, page: Page, source: Source, change: Change) -> Evidence | None:
        """None if no reader of the page could see the change."""
        if not _needs_contents(page, source, change):
            return evidence_of(source.repository, source.file, change)
        if not {change.old, change.new} <= self._texts.keys():
            return Evidence(source.file.dated(change), doubt=source.repository.why_no_contents)
        old, new = self._texts[change.old], self._texts[change.new]
        if old is None or new is None or self._is_visible(old, new, page, source):
            return evidence_of(source.repository, source.file, change)
        return None

    def _is_visible(self, old: str, new: str, page: Page, source: Source) -> bool:
        if page.text and source.part is not Part.WHOLE:
            edit = self._edit(old, new, source.file.name)
            has_value = source.part is Part.VALUES and edit.has_value_on(page.text)
            has_word = edit.brings_any_of(source.own_words)
            if not (has_value or has_word or edit.is_shown_on(page.text)):
                return False
        path = f"{source.path}.txt" if source.is_code else source.path
        is_commonmark = page.notes.is_commonmark or page.notes.built_path
        document = Document(path, source.is_own, is_python_markdown=not is_commonmark)
        return document.is_visible_edit(source.shown_of(old), source.shown_of(new))


def _key_of(entry: Entry) -> object:
    # A scanned page gets its stated date only once its source is found.
    notes = DateNotes.of(entry)
    stated = entry.url if notes.built_path else is_pinned(entry) or notes.stated
    return entry.filename, notes.source_paths, stated


def _needs_contents(page: Page, source: Source, change: Change) -> bool:
    """To add a file counts, unless the page has a file of its own and shows only part of this."""
    is_partly_shown = source.part is not Part.WHOLE and page.own_path
    return not change.is_cut and source.is_text and bool(change.old or is_partly_shown)


def _blobs(steps: list[tuple[Page, Source, Change]]) -> dict[Repository, set[str]]:
    blobs: defaultdict[Repository, set[str]] = defaultdict(set)
    for page, source, change in steps:
        if _needs_contents(page, source, change):
            blobs[source.repository].update(filter(None, (change.old, change.new)))
    return blobs


def _steps(page: Page) -> Iterator[_Step]:
    """The changes to a page's sources that can date it, newest first."""
    each = [zip(repeat(source), source.file) for source in page.sources]
    merged = each[0] if len(each) == 1 else heapq.merge(*each, key=_order, reverse=True)
    for source, change in merged:
        is_first = not (change.old or change.is_cut)
        # To add a page that states its date is no edit, so an imported blog keeps its dates.
        if page.stated and (change.commit.date <= page.stated or (is_first and source.is_own)):
            return
        # Many deployments replace the branch that holds the build by a single new commit.
        if is_first and source.is_build and not change.commit.parents:
            return
        if not source.repository.is_ignored(change):
            yield source, change


def _order(step: _Step) -> tuple[str, bool, bool]:
    source, change = step
    return change.commit.date, not change.is_cut, source.is_own
