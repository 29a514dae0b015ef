"""The result of collecting: every entry once, listed or left out, ready for the writers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Self, TypeVar

from sitemapng.files.shards import Pool, Shelf, keys_of, partitions_of
from sitemapng.files.spool import Spool
from sitemapng.model.entry import DEFAULT_SECTION, REASONS, Entry
from sitemapng.model.problems import plural
from sitemapng.model.urls import BaseUrl

_T = TypeVar("_T")
_BATCH_SIZE = 2_000
_LEFT_OUT: Shelf = (None, False)


def batched(items: Iterable[_T]) -> Iterator[list[_T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH_SIZE)):
        yield batch


class Run:
    """Settled entries, kept on disk once there are many. Close it when done."""

    def __init__(self, base: BaseUrl) -> None:
        self.base = base
        self.listed: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.duplicates = 0
        self.themed = 0
        self.has_news = False
        # The languages of each section's entries with ids.
        self.languages: defaultdict[str, set[str | None]] = defaultdict(set)
        # The ledger to save once the sitemaps are published.
        self.ledger: IO[bytes] | None = None
        self._spool: Spool[tuple[Shelf, int], Entry] = Spool(Entry)

    @classmethod
    def of(cls, entries: Iterable[Entry], base: BaseUrl) -> Self:
        """A run of entries that are settled already, such as stored ones."""
        run = cls(base)
        scattered: Spool[int, Entry] = Spool(Entry)
        for batch in batched(entries):
            scattered.scatter(partitions_of(keys_of(batch, base)), batch)
        scattered.flush()
        for partition in scattered.counts:
            run.add(partition, scattered.load(partition))
        scattered.close()
        return run

    def add(self, partition: int, entries: list[Entry]) -> None:
        plain: defaultdict[str, list[Entry]] = defaultdict(list)
        shelves: defaultdict[Shelf, list[Entry]] = defaultdict(list)
        for entry in entries:
            section = entry.group or DEFAULT_SECTION
            if entry.themed:
                self.themed += 1
            if entry.reason is not None:
                self.left_out[entry.reason] += 1
                shelves[_LEFT_OUT].append(entry)
                continue
            if entry.news is not None:
                self.has_news = True
            if entry.id is None:
                plain[section].append(entry)
            else:
                self.languages[section].add(entry.lang)
                shelves[section, True].append(entry)
        shelves.update({(section, False): found for section, found in plain.items()})
        for shelf, found in shelves.items():
            self._spool.extend((shelf, partition), found)
            if shelf[0] is not None:
                self.listed[shelf[0]] += len(found)

    def entries(self, sections: Iterable[str] | None = None, *, ids: bool | None = None) -> Pool:
        """The listed entries: all, or those of some sections, with or without ids."""
        names = sorted(self.listed if sections is None else sections)
        kinds = (False, True) if ids is None else (ids,)
        return Pool(self._spool, [(name, kind) for name in names for kind in kinds], self.base)

    def left_out_entries(self) -> Pool:
        return Pool(self._spool, [_LEFT_OUT], self.base)

    def select(self, keep: Callable[[Entry], bool]) -> "Run":
        return Run.of(filter(keep, self.entries()), self.base)

    def summary(self) -> str:
        """One line with the counts by reason."""
        line = f"{plural(self.listed.total(), 'URL')} listed"
        if self.left_out:
            reasons = ", ".join(
                f"{REASONS.get(reason, reason)}: {count:,}"
                for reason, count in sorted(self.left_out.items())
            )
            line += f", {self.left_out.total():,} left out ({reasons})"
        if self.duplicates:
            line += f", {plural(self.duplicates, 'duplicate')} merged"
        return line

    def close(self) -> None:
        self._spool.close()
        if self.ledger is not None:
            self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
