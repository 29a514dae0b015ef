"""Compare a page with its record in the ledger, and find the date of a change."""

from functools import cache
from hashlib import blake2b

from msgspec.structs import replace

from sitemapng.config import Config
from sitemapng.dates.entry_notes import DateNotes, is_pinned
from sitemapng.dates.history.checkouts import Evidence, GitHistory
from sitemapng.dates.history.versions import DatedCommit
from sitemapng.dates.last_edits import LastEdits
from sitemapng.dates.ledger.records import Ledger, Record
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.model.urls import BaseUrl
from sitemapng.pages.hashing import OlderHashes
from sitemapng.storage.partitions import keys_of

_COMMIT_LENGTH = 12


class LedgerChanges:
    """Moves a page's date when its content changes, and only then."""

    def __init__(
        self, config: Config, ledger: Ledger, history: GitHistory, pages: LastEdits, clock: Clock
    ) -> None:
        self._is_public = config.publish_ledger
        self._ledger = ledger
        self._history = history
        self._pages = pages
        self._clock = clock
        self._file_hash = cache(_file_hash)

    def apply(self, partition: int, entries: list[Entry], base: BaseUrl) -> set[int]:
        """Write a partition's new records. Return the ids of the entries that they have dated."""
        old, dated = self._ledger.old_records(partition), set()
        # A private ledger forgets nothing, so a page that comes back keeps its dates.
        records = {} if self._is_public else old
        for page, entry in zip(keys_of([each.url for each in entries], base), entries, strict=True):
            if entry.reason is None:
                records[page] = record = self._record(entry, old.get(page), page)
                entry.added = entry.added or record.added
                if date := record.date:
                    dated.add(id(entry))
                    is_later = entry.lastmod is None or (record.changed and date > entry.lastmod)
                    # A row's date can be out of date, but a page's pin is its author's wish.
                    is_wished = is_pinned(entry) and DateNotes.of(entry).nearest_path
                    if is_later and not (is_wished or self._clock.is_future(date)):
                        entry.lastmod, entry.dated_by = date, self._explain(entry, record)
        self._ledger.write(records)
        return dated

    def _record(self, entry: Entry, old: Record | None, page: str) -> Record:
        """The page's new record. `entry.lastmod` is still what its author stated."""
        added = old.added if old else entry.added or self._clock.stamp
        if entry.content_hash is None:
            return self._without_content(entry, old or Record(page, added))
        new = Record(page, added, hash=entry.content_hash, stated=entry.lastmod)
        if self._paths(entry):
            self._describe_sources(entry, new)
            old = old or self._before_renaming(entry, new)
        older = OlderHashes.of(entry)
        of_format_3 = older.text and entry.content_hash.partition(".")[0]
        same_content = (new.hash, of_format_3, older.numbered, older.crlf)
        if old is None or old.hash is None:
            self._date_as_git_does(entry, new)
            new.committed = new.committed or (old.committed if old else None)
        elif old.hash in same_content or self._has_only_new_numbers(entry, old):
            self._keep(entry, old, new)
        elif _has_hash_of_format_1(entry, old, new):
            self._keep(entry, old, new)
            self._migrate(entry, old, new)
        elif (new.stated or "") > (old.stated or ""):
            # The author has dated this change.
            self._date_as_git_does(entry, new)
        elif DateNotes.of(entry).shows and _has_same_sources(old, new):
            # Only the pages that it shows have changed, and they date it.
            self._keep(entry, old, new)
        else:
            self._date_change(entry, old, new)
        return new

    def _explain(self, entry: Entry, record: Record) -> str:
        """The evidence for a record's date. It stores no file's name, since it may be public."""
        if record.commit is None:
            return "the ledger recorded a change to its content" if record.changed else "the ledger"
        for evidence in (self._pages.page(entry).evidence, self._last_change(entry)):
            if evidence.commit and evidence.commit.commit.startswith(record.commit):
                return f"{evidence.commit.words}, according to the ledger"
        return f"commit {record.commit[:8]} changed its content, according to the ledger"

    def _paths(self, entry: Entry) -> list[str]:
        """Its known sources, and those that a search has found."""
        return [
            *DateNotes.of(entry).source_paths,
            *(source.path for source in self._pages.page(entry).sources),
        ]

    def _last_change(self, entry: Entry) -> Evidence:
        return self._history.last_change(source.path for source in self._pages.page(entry).sources)

    def _describe_sources(self, entry: Entry, new: Record) -> None:
        notes = DateNotes.of(entry)
        own_path = notes.source_path or self._pages.page(entry).own_path
        new.source = own_path and self._file_hash(own_path)
        if tracked := set(filter(self._history.tracked, (*notes.includes, *notes.named_sources))):
            hashes = sorted(filter(None, map(self._file_hash, tracked)))
            new.includes = _digest(" ".join(hashes).encode())
        if repository := self._history.readable_repository(notes.nearest_path):
            new.head = repository.head.sha[:_COMMIT_LENGTH]

    def _without_content(self, entry: Entry, record: Record) -> Record:
        """A row or a listing has no content to compare, but its git date is worth keeping."""
        if record.hash is None and DateNotes.of(entry).source_paths:
            self._date_as_git_does(entry, record)
        return record

    def _date_as_git_does(self, entry: Entry, record: Record) -> None:
        """Only if the commits hold the sources as they are, and the history is there."""
        evidence = self._pages.page(entry).evidence
        if evidence.obstacle or not self._paths(entry) or self._is_uncommitted(entry):
            return
        if evidence.doubt:
            # A guess is not recorded, so that a build with the old files can do better.
            if evidence.commit and evidence.commit.date != record.date:
                record.committed = record.changed = record.commit = None
            return
        is_stated = DateNotes.of(entry).stated and not is_pinned(entry)
        last = self._last_change(entry).commit if is_stated else evidence.commit
        if last:
            record.committed, record.commit = last.date, last.commit[:_COMMIT_LENGTH]
        if is_stated and evidence.commit:
            _set_changed(record, evidence.commit)

    def _has_only_new_numbers(self, entry: Entry, old: Record) -> bool:
        """Format 2's hash changes with a listing's line numbers, so only git can tell."""
        if self._ledger.version != 2 or OlderHashes.of(entry).numbered is None:
            return False
        commit = self._pages.page(entry).evidence.commit
        return bool(commit and commit.date <= (old.date or "")) and not self._is_uncommitted(entry)

    def _keep(self, entry: Entry, old: Record, new: Record) -> None:
        new.committed, new.changed, new.commit = old.committed, old.changed, old.commit
        new.appeared, new.head = old.appeared, old.head
        if new.source and new.stated != old.stated and is_pinned(entry):
            # The author has now said when this content was last changed.
            new.changed = new.commit = None
        has_begun_to_state = (
            DateNotes.of(entry).stated
            and not old.stated
            and not self._pages.page(entry).evidence.doubt
        )
        if not new.changed and (has_begun_to_state or not new.committed):
            self._date_as_git_does(entry, new)

    def _migrate(self, entry: Entry, old: Record, new: Record) -> None:
        """Format 1 dated a page by its own file alone, which its other sources can show too old."""
        notes = DateNotes.of(entry)
        if not (notes.includes or notes.named_sources) or is_pinned(entry):
            return
        page = self._pages.page(entry)
        evidence, others = page.evidence, [s.file.name for s in page.sources if not s.is_own]
        if (commit := evidence.commit) and commit.file in others and commit.date > (new.date or ""):
            _set_changed(new, commit)
        elif evidence.obstacle:
            new.hash = old.hash  # A build with the history will finish this.

    def _before_renaming(self, entry: Entry, new: Record) -> Record | None:
        """Where git cannot date a page that is new, the ledger may know it by another URL."""
        evidence = self._pages.page(entry).evidence
        if not evidence.obstacle:
            return None
        if (old := self._ledger.record_like(new)) is not None:
            return replace(old, hash=new.hash)
        # The last deployment lacked the page, so one of the commits since then has brought it.
        if OlderHashes.of(entry).text and self._ledger.was_absent(entry.url):
            new.appeared = evidence.cut_at
        return None

    def _date_change(self, entry: Entry, old: Record, new: Record) -> None:
        """A commit's date where one explains the change, so that every build gives the same."""
        self._date_as_git_does(entry, new)
        earlier = DatedCommit(old.date or "", "", old.commit or "")
        now = DatedCommit(self._clock.stamp, "", "")
        cause = min(self._cause(entry, old, new) or now, now)
        evidence = self._pages.page(entry).evidence
        if evidence.doubt and cause == evidence.commit:
            return
        repository = self._history.readable_repository(DateNotes.of(entry).nearest_path)
        # A date never goes back, unless an older version of the site is being built.
        if earlier.date > cause.date and not (repository and earlier.date > repository.head.date):
            cause = earlier
        _set_changed(new, cause)

    def _cause(self, entry: Entry, old: Record, new: Record) -> DatedCommit | None:
        page = self._pages.page(entry)
        if not self._paths(entry) or self._is_uncommitted(entry):
            return None
        if (visible := page.evidence.commit) and visible.date > (old.date or ""):
            return visible
        if not _has_same_sources(old, new):
            last_changes = ((each.repository, next(iter(each.file))) for each in page.sources)
            is_ignored = any(each.is_ignored(change) for each, change in last_changes)
            last = page.evidence if is_ignored else self._last_change(entry)
            dated = last.commit or DatedCommit(last.cut_at or "", "", "")
            if (
                is_ignored
                or dated.date > (old.date or "")
                or (dated.date and new.source != old.source)
            ):
                return dated
        repository = self._history.readable_repository(DateNotes.of(entry).nearest_path)
        return repository.outside_change(old.head) if repository else None

    def _is_uncommitted(self, entry: Entry) -> bool:
        tracked = filter(None, map(self._history.tracked, self._paths(entry)))
        return any(file.name in repository.uncommitted for repository, file in tracked)


def _set_changed(record: Record, dated: DatedCommit) -> None:
    record.changed, record.commit = dated.date or None, dated.commit[:_COMMIT_LENGTH] or None


def _has_same_sources(old: Record, new: Record) -> bool:
    return (old.source, old.includes) == (new.source, new.includes)


def _has_hash_of_format_1(entry: Entry, old: Record, new: Record) -> bool:
    """That hash missed some edits, so the page counts as the same only if its sources are too."""
    same_sources = old.source == new.source and old.includes in (None, new.includes)
    return old.hash == OlderHashes.of(entry).text and same_sources


def _file_hash(path: str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as stream:
            # git changes line endings from one machine to the next.
            return _digest(stream.readall().replace(b"\r", b""))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=6).hexdigest()
