"""Give each page the later of the date that it states and that of its last visible edit."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sitemapng.config import Config
from sitemapng.dates.entry_notes import DateNotes, is_pinned
from sitemapng.dates.history.versions import DatedCommit
from sitemapng.dates.listings import Listings
from sitemapng.dates.memory import DateMemory
from sitemapng.dates.messages import Messages
from sitemapng.dates.sources.named import NamedSources
from sitemapng.model.batch import Batch
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.model.options import OptionError
from sitemapng.model.problems import Problems
from sitemapng.shown_dates.notes import ShownNotes, Version
from sitemapng.sites import Sites
from sitemapng.storage.run import Run, grouped

if TYPE_CHECKING:
    from sitemapng.dates.sources.page import Page

# Pages are compared with their sources in groups, since each group costs a search and some fetches.
_PAGES_AT_ONCE = 5_000


def give_date(entry: Entry, page: "Page", clock: Clock) -> None:
    """The rule. So far, `entry.lastmod` is the date that the page states or is pinned to."""
    edit = page.evidence.commit
    if is_pinned(entry):
        return
    if edit and edit.date > (entry.lastmod or "") and not clock.is_future(edit.date):
        entry.lastmod, entry.dated_by = edit.date, edit.words
    elif entry.lastmod is None:
        entry.dated_by = page.why_undated or entry.dated_by


class Dating:
    """Dates the entries of one run, some partitions at a time."""

    def __init__(
        self, config: Config, sites: Sites, clock: Clock, problems: Problems, memory: DateMemory
    ) -> None:
        if config.ignore_revs and not config.ignore_revs.is_file():
            raise OptionError("ignore_revs", f"points to {config.ignore_revs}, which is not a file")
        self._config, self._problems, self._memory = config, problems, memory
        self._ledger = memory.ledger(sites.main.base) if config.has_ledger else None
        self._clock = memory.first_clock(clock)
        self._built = [str(folder) for folder in (sites.built, *sites.scanned) if folder]
        self._named_sources = NamedSources(config, sites.main.base, problems)
        self._has_sources, self._shows_dates = False, bool(config.shown)
        self._listings, self._messages = Listings(), Messages()

    def note(self, batch: Batch) -> None:
        if not batch.has("notes") and not self._config.sources:
            return
        for row, entry in enumerate(batch.entries()):
            if named := self._named_sources.of(entry):
                DateNotes.on(entry).named_sources = named
                batch.writable("notes")[row] = entry.notes
            notes = DateNotes.of(entry)
            self._has_sources |= bool(notes.source_paths or notes.article or notes.shows)
            self._listings.expect(notes.shows)

    def settle(self, run: Run, progress: Callable[[int], None]) -> None:
        """Date the entries, and give the run its new ledger."""
        if self._ledger:
            run.ledger = self._ledger.start_new()
        if self._ledger or self._has_sources:
            run.put(self._dated(run, progress))
            run.put(self._listings.dated())
        if self._ledger:
            self._ledger.finish_new()

    def _dated(self, run: Run, progress: Callable[[int], None]) -> Iterator[Entry]:
        """All but the listings, which must wait for the pages that they show."""
        from sitemapng.dates.built_pages import listed_urls

        ledger, changes, done = self._ledger, None, 0
        edits = self._memory.last_edits(self._config, self._built)
        if ledger:
            from sitemapng.dates.ledger.changes import LedgerChanges

            changes = LedgerChanges(
                self._config, ledger, self._memory.history(), edits, self._clock
            )
        partitions = run.partitions(ledger.partitions if ledger else (), remove=True)
        for group in grouped(((each, len(each[1])) for each in partitions), _PAGES_AT_ONCE):
            if self._has_sources:
                # Of a page whose date is pinned, git may have to explain a change or its creation.
                is_for_all = ledger or self._shows_dates
                entries = (entry for _, some in group for entry in some)
                edits.read(
                    (each for each in entries if is_for_all or not is_pinned(each)), self._clock
                )
            for number, partition in group:
                # Asked first, because a date from the ledger would look like a pinned one.
                pages = [edits.page(e) for e in partition] if self._has_sources else []
                shown = list(map(listed_urls, partition, pages))
                kept = changes.apply(number, partition, run.base) if changes else set()
                for entry, page, urls in zip(partition, pages, shown, strict=False):
                    self._date(entry, page, by_ledger=id(entry) in kept)
                    is_held = self._listings.holds_back(entry, urls)
                    DateNotes.remove_from(entry)
                    if not is_held:
                        yield entry
                yield from () if pages else partition
                progress(done := done + len(partition))

    def _date(self, entry: Entry, page: "Page", *, by_ledger: bool) -> None:
        if entry.reason is None and (by_ledger or not is_pinned(entry)):
            self._messages.count(entry, page.evidence, by_ledger=by_ledger)
        if not by_ledger:
            give_date(entry, page, self._clock)
        if self._shows_dates:
            self._note_versions(entry, page)
        page.notes.article = None

    def _note_versions(self, entry: Entry, page: "Page") -> None:
        def version(commit: DatedCommit | None) -> Version | None:
            if commit is None:
                return None
            tags = (source.repository.tags.get(commit.commit) for source in page.sources)
            return Version(commit.date, commit.commit, next(filter(None, tags), ""))

        notes = ShownNotes.on(entry)
        notes.edited = version(page.evidence.commit)
        notes.created = notes.created or version(page.creation.commit)
        if page.creation.obstacle and entry.lastmod:
            self._messages.count_unknown_creation(page.creation.obstacle)

    def report(self) -> None:
        if self._ledger and self._ledger.missing_at:
            message = f"{self._ledger.missing_at} does not exist yet, so this is a first run"
            self._problems.info("first-ledger", message)
        repositories = self._memory.history().repositories.values()
        self._messages.report(self._config, repositories, self._problems)
