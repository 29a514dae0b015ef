"""Date each entry: by its stated date, else by git. The ledger can then move that date."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sitemapng.config import Config
from sitemapng.dates.head_start import HeadStart
from sitemapng.dates.listings import ListingPages
from sitemapng.dates.sources.named import NamedSources
from sitemapng.model.batch import Batch
from sitemapng.model.dates import Clock
from sitemapng.model.display import printable
from sitemapng.model.entry import Entry
from sitemapng.model.options import OptionError
from sitemapng.model.problems import Problems, SitemapError, plural
from sitemapng.sites import Sites
from sitemapng.storage.partitions import keys_of
from sitemapng.storage.run import Run, grouped

# Most builds have no ledger, and most lists no source files, so these are imported on use.
if TYPE_CHECKING:
    from sitemapng.dates.last_edits import PageHistory
    from sitemapng.dates.ledger.changes import LedgerChanges
    from sitemapng.dates.ledger.records import Ledger, Record

# Pages are compared with their sources in groups, since each group costs a search and some fetches.
_PAGES_AT_ONCE = 5_000
_SOURCE_FIELDS = ("source_path", "built_path", "includes", "source_patterns", "article", "shows")


class Dating:
    """Dates the entries, one partition after another."""

    def __init__(
        self,
        config: Config,
        sites: Sites,
        clock: Clock,
        problems: Problems,
        head_start: HeadStart,
    ) -> None:
        if config.ignore_revs and not config.ignore_revs.is_file():
            raise OptionError("ignore_revs", f"points to {config.ignore_revs}, which is not a file")
        self._config = config
        if config.has_ledger and head_start.ledger is None:
            from sitemapng.dates.ledger.loading import open_ledger

            head_start.ledger = open_ledger(config, sites.main.base)
        self._ledger = head_start.ledger
        self._clock = head_start.clock = head_start.clock or clock
        self._problems = problems
        self._head_start = head_start
        self._built = [str(folder) for folder in (sites.built, *sites.scanned) if folder]
        self._named_sources = NamedSources(config, sites.main.base, problems)
        self._has_sources = False
        self._listings = ListingPages()
        # For each cause, the number of listed pages whose date it hides, or may make too new.
        self._obstacles: Counter[str] = Counter()
        self._doubts: Counter[str] = Counter()

    def note(self, batch: Batch) -> None:
        if batch.columns.keys().isdisjoint(_SOURCE_FIELDS) and not self._config.sources:
            return
        self._has_sources = True
        for row, entry in enumerate(batch.entries()):
            if named := self._named_sources.of(entry):
                batch.writable("named_sources")[row] = named
            self._listings.note(entry)

    def settle(self, run: Run, progress: Callable[[int], None]) -> None:
        """Date the entries, some partitions at a time, and give the run its new ledger."""
        if not (self._ledger or self._has_sources):
            return
        from sitemapng.dates.last_edits import PageHistory

        head_start, changes = self._head_start, None
        history = head_start.result()
        pages = head_start.pages = head_start.pages or PageHistory(
            self._config, history, self._built
        )
        if self._ledger:
            from sitemapng.dates.ledger.changes import LedgerChanges

            changes = LedgerChanges(self._ledger, history, pages, self._clock)
            run.ledger = self._ledger.start_new()
        run.put(self._listings.hold_back(self._dated(run, pages, changes, progress)))
        run.put(self._listings.dated())
        if self._ledger:
            self._ledger.finish_new()

    def _dated(
        self,
        run: Run,
        pages: "PageHistory",
        changes: "LedgerChanges | None",
        progress: Callable[[int], None],
    ) -> Iterator[Entry]:
        done, ledger = 0, self._ledger
        partitions = run.partitions(ledger.partitions if ledger else (), remove=True)
        for group in grouped(((each, len(each[1])) for each in partitions), _PAGES_AT_ONCE):
            if self._has_sources:
                self._read_history([entry for _, own in group for entry in own], pages)
            for partition, entries in group:
                undated = entries
                if ledger and changes:
                    keys = keys_of([entry.url for entry in entries], run.base)
                    by_page = dict(zip(keys, entries, strict=True))
                    undated = self._apply_ledger(ledger, changes, partition, by_page)
                for entry in undated if self._has_sources else ():
                    self._apply_git(entry, pages)
                yield from entries
                progress(done := done + len(entries))

    def _read_history(self, entries: list[Entry], pages: "PageHistory") -> None:
        if built := [e for e in entries if e.built_path and not (e.source_path or e.reason)]:
            from sitemapng.dates.built_pages import check_stated_dates

            check_stated_dates(built, pages, self._head_start.result(), self._clock)
        # With a ledger, git may have to explain a change to a page that states its date.
        pages.read(entry for entry in entries if self._ledger or not entry.states_its_date)
        for entry in entries:
            entry.article = None

    def _apply_git(self, entry: Entry, pages: "PageHistory") -> None:
        if entry.states_its_date:
            return
        evidence = pages.page(entry).evidence
        if commit := evidence.commit:
            self._use(entry, commit.date, commit.words)
        if evidence.doubt:
            self._doubts[evidence.doubt] += entry.reason is None
        if evidence.obstacle:
            self._obstacles[evidence.obstacle] += entry.reason is None
        if entry.lastmod is None:
            entry.dated_by = pages.page(entry).why_undated

    def _apply_ledger(
        self, ledger: "Ledger", changes: "LedgerChanges", partition: int, entries: dict[str, Entry]
    ) -> list[Entry]:
        """Return the entries whose dates the ledger does not decide."""
        old = ledger.old_records(partition)
        # A private ledger forgets nothing, so a page that comes back keeps its dates.
        records: dict[str, Record] = {} if self._config.publish_ledger else old
        undated = []
        for page, entry in entries.items():
            if entry.reason is not None:
                undated.append(entry)
                continue
            records[page] = record = changes.record(entry, old.get(page), page)
            entry.added = entry.added or record.added
            if (date := record.date) is None:
                undated.append(entry)
            elif entry.lastmod is None or (record.changed and date > entry.lastmod):
                self._use(entry, date, changes.explain(entry, record))
        ledger.write(records)
        return undated

    def _use(self, entry: Entry, date: str, evidence: str) -> None:
        if not self._clock.is_future(date):
            entry.lastmod, entry.dated_by = date, evidence

    def report(self) -> None:
        if self._ledger and self._ledger.missing_at:
            message = f"{self._ledger.missing_at} does not exist yet, so this is a first run"
            self._problems.info("first-ledger", message)
        for repository in self._head_start.result().repositories.values():
            for number in repository.ignored.bad_lines[:1]:
                message = (
                    "this line is skipped, because it is not a commit hash or the file is not "
                    "UTF-8 text"
                )
                tell = self._problems.warn if self._config.ignore_revs else self._problems.info
                tell("bad-ignore-revs", message, f"{repository.ignored.path}, line {number}")
        for doubt, pages in sorted((+self._doubts).items()):
            message = (
                f"the last commit dates {plural(pages, 'page')}, even if no reader could see it, "
                f"because {doubt}"
            )
            self._problems.info("no-history", message)
        for obstacle, pages in sorted((+self._obstacles).items()):
            message = f"the last change to {plural(pages, 'page')} is unknown, because {obstacle}"
            if os.environ.get("GITHUB_ACTIONS") == "true":
                _annotate("error" if self._config.require_dates else "warning", message)
            if self._config.require_dates:
                raise SitemapError(f"require_dates is set, and {message}")
            # Not a warning: a strict build must pass.
            self._problems.info("no-history", message)


def _annotate(level: str, message: str) -> None:
    """For the run's summary on GitHub Actions. It reads stderr too, and stdout may be data."""
    text = printable(message).replace("%", "%25")
    print(f"::{level} title=sitemapng::{text}", file=sys.stderr, flush=True)
