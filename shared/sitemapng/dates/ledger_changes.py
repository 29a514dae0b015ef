"""Compare a page with its record in the ledger, and find the date of a change."""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

from msgspec.structs import replace

from sitemapng.dates.file_history import DatedCommit
from sitemapng.dates.history import GitHistory
from sitemapng.dates.ledger import Ledger, Record
from sitemapng.dates.page_sources import has_only_creation_date, sources_of, states_its_date
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry

_COMMIT_LENGTH = 12


class LedgerChanges:
    """Moves a page's date when its content changes, and only then."""

    def __init__(self, ledger: Ledger, history: GitHistory, clock: Clock) -> None:
        self._ledger = ledger
        self._history = history
        self._clock = clock
        self._file_hash = cache(_file_hash)

    def record(self, entry: Entry, old: Record | None, page: str) -> Record:
        """The page's new record. `entry.lastmod` is still what its author stated."""
        added = old.added if old else entry.added or self._clock.stamp
        if entry.content_hash is None:
            return self._without_content(entry, old or Record(page, added))
        new = Record(page, added, hash=entry.content_hash, stated=entry.lastmod)
        if entry.source_path or entry.includes:
            self._describe_sources(entry, new)
            old = old or self._before_renaming(entry, new)
        if old is None or old.hash is None:
            self._date_as_git_does(entry, new)
            new.committed = new.committed or (old.committed if old else None)
        elif old.hash == new.hash:
            self._keep(entry, old, new)
        elif _has_hash_of_format_1(entry, old, new):
            self._keep(entry, old, new)
            self._migrate(entry, old, new)
        elif (new.stated or "") > (old.stated or ""):
            # The author has dated this change.
            self._date_as_git_does(entry, new)
        elif entry.shows and _has_same_sources(old, new):
            # Only the pages that it shows have changed, and they date it.
            self._keep(entry, old, new)
        else:
            self._date_change(entry, old, new)
        return new

    def explain(self, entry: Entry, record: Record) -> str:
        """The evidence for a record's date. It stores no file's name, since it may be public."""
        if record.commit is None:
            return "the ledger recorded a change to its content" if record.changed else "the ledger"
        file_histories = filter(None, map(self._history.file_history, sources_of(entry)))
        commits = [
            dated
            for file_history in file_histories
            for dated in (file_history.last, file_history.edit)
            if dated
        ]
        if own := [dated for dated in commits if dated.commit.startswith(record.commit)]:
            return f"{max(own).words}, according to the ledger"
        return f"commit {record.commit[:8]} changed its content, according to the ledger"

    def _describe_sources(self, entry: Entry, new: Record) -> None:
        new.source = entry.source_path and self._file_hash(entry.source_path)
        if tracked := [path for path in entry.includes if self._history.file_history(path)]:
            hashes = sorted(filter(None, map(self._file_hash, tracked)))
            new.includes = _digest(" ".join(hashes).encode())
        if place := self._history.find(entry.source_path):
            new.head = place[0].head.commit[:_COMMIT_LENGTH]

    def _without_content(self, entry: Entry, record: Record) -> Record:
        """A row or a listing has no content to compare, but its git date is worth keeping."""
        if record.hash is None and (entry.source_path or entry.includes):
            self._date_as_git_does(entry, record)
        return record

    def _date_as_git_does(self, entry: Entry, record: Record) -> None:
        """Only if the commits hold the sources as they are, and the history is there."""
        paths = sources_of(entry)
        if not paths or self._is_uncommitted(paths):
            return
        last = self._history.last_change(paths).commit
        if has_only_creation_date(entry):
            evidence = self._history.evidence(entry)
            if evidence.obstacle:
                return
            if evidence.commit and last:
                record.committed = last.date
                _set_changed(record, evidence.commit)
                return
        if last:
            record.committed, record.commit = last.date, last.commit[:_COMMIT_LENGTH]

    def _keep(self, entry: Entry, old: Record, new: Record) -> None:
        new.committed, new.changed, new.commit = old.committed, old.changed, old.commit
        new.appeared, new.head = old.appeared, old.head
        if new.source and new.stated != old.stated and states_its_date(entry):
            # The author has now said when this content was last changed.
            new.changed = new.commit = None
        if not (new.committed or new.changed):
            self._date_as_git_does(entry, new)

    def _migrate(self, entry: Entry, old: Record, new: Record) -> None:
        """Format 1 dated a page by its own file alone, which its other sources can show too old."""
        if not entry.includes or states_its_date(entry):
            return
        evidence = self._history.evidence(entry, entry.includes)
        if evidence.commit and evidence.commit.date > (new.date or ""):
            _set_changed(new, evidence.commit)
        elif evidence.obstacle:
            new.hash = old.hash  # A build with the history will finish this.

    def _before_renaming(self, entry: Entry, new: Record) -> Record | None:
        """Where git cannot date a page that is new, the ledger may know it by another URL."""
        evidence = self._history.evidence(entry)
        if not evidence.obstacle:
            return None
        if (old := self._ledger.record_like(new)) is not None:
            return replace(old, hash=new.hash)
        # The last deployment lacked the page, so one of the commits since then has brought it.
        if entry.text_hash and self._ledger.was_absent(entry.url):
            new.appeared = evidence.cut_at
        return None

    def _date_change(self, entry: Entry, old: Record, new: Record) -> None:
        """A commit's date where one explains the change, so that every build gives the same."""
        self._date_as_git_does(entry, new)
        earlier = DatedCommit(old.date or "", "", old.commit or "")
        now = DatedCommit(self._clock.stamp, "", "")
        cause = min(self._cause(entry, old, new) or now, now)
        place = self._history.find(entry.source_path)
        # A date never goes back, unless an older version of the site is being built.
        if earlier.date > cause.date and not (place and earlier.date > place[0].head.date):
            cause = earlier
        _set_changed(new, cause)

    def _cause(self, entry: Entry, old: Record, new: Record) -> DatedCommit | None:
        paths = sources_of(entry)
        if not paths or self._is_uncommitted(paths):
            return None
        if not _has_same_sources(old, new):
            file_histories = list(filter(None, map(self._history.file_history, paths)))
            is_ignored = any(file_history.reformatted for file_history in file_histories)
            last = self._history.last_change(paths)
            if is_ignored and has_only_creation_date(entry):
                last = self._history.evidence(entry)
            dated = last.commit or DatedCommit(last.cut_at or "", "", "")
            if (
                is_ignored
                or dated.date > (old.date or "")
                or (dated.date and new.source != old.source)
            ):
                return dated
        place = self._history.find(entry.source_path)
        return place[0].outside_change(old.head) if place else None

    def _is_uncommitted(self, paths: Iterable[str]) -> bool:
        places = filter(None, map(self._history.find, paths))
        file_histories = (
            (repository, repository.file_histories.get(name)) for repository, name in places
        )
        return any(
            file_history and file_history.name in repository.uncommitted
            for repository, file_history in file_histories
        )


def _set_changed(record: Record, dated: DatedCommit) -> None:
    record.changed, record.commit = dated.date or None, dated.commit[:_COMMIT_LENGTH] or None


def _has_same_sources(old: Record, new: Record) -> bool:
    return (old.source, old.includes) == (new.source, new.includes)


def _has_hash_of_format_1(entry: Entry, old: Record, new: Record) -> bool:
    """That hash missed some edits, so the page counts as the same only if its sources are too."""
    same_sources = old.source == new.source and old.includes in (None, new.includes)
    return old.hash == entry.text_hash and same_sources


def _file_hash(path: str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as stream:
            # git changes line endings from one machine to the next.
            return _digest(stream.readall().replace(b"\r", b""))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=6).hexdigest()
