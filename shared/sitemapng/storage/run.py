"""The result of collecting: every entry once, listed or left out, ready for the writers."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, starmap
from typing import IO, Self, TypeVar

from msgspec.structs import replace

from sitemapng.model.batch import Batch
from sitemapng.model.entry import DEFAULT_SECTION, Entry
from sitemapng.model.problems import Problems, plural
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import batched
from sitemapng.storage.entry_spool import (
    Category,
    CategoryTest,
    EncodedEntries,
    EntrySpool,
    Selection,
)
from sitemapng.storage.packed import PackedBatch, packed
from sitemapng.storage.partitions import (
    blocks_of,
    keys_of,
    page_keys,
    partitions_of,
    partitions_of_pages,
)
from sitemapng.storage.spool import append_each
from sitemapng.storage.view import EntryView
from sitemapng.storage.workers import in_parallel

_T = TypeVar("_T")

# Given a partition and its entries, returns those that take their place. It may run in a worker.
PartitionChange = Callable[[int, list[Entry]], list[Entry]]
# The same for a few partitions at once, as columns.
BatchChange = Callable[[list[int], Batch], Batch]
# So many entries are worth the cost of a task for a worker.
_TASK_ENTRIES = 15_000
# A small site has about one entry in each partition, and decoding has a cost for each call.
_DECODED_AT_ONCE = 500


class Run:
    """The entries of one run, on disk once there are many. Close it when done.

    While they are settled, they lie in partitions by URL. `group_by_id` is the last step.
    """

    def __init__(self, base: BaseUrl) -> None:
        self.base = base
        self.duplicates = 0
        # The ledger to save once the sitemaps are published.
        self.ledger: IO[bytes] | None = None
        self._entries = EntrySpool()
        # Four bytes for each URL tell which partitions can hold duplicates.
        self._checksums: defaultdict[int, bytearray] = defaultdict(bytearray)

    @classmethod
    def of(cls, entries: Iterable[Entry], base: BaseUrl) -> Self:
        """A run of entries that are settled already, such as stored ones."""
        run = cls(base)
        run.put(entries)
        run.group_by_id()
        return run

    def fill(self, batches: Iterable[Batch], prepare: Callable[[Batch], _T]) -> Iterator[_T]:
        """Add entries that may have duplicates. `prepare` sees each batch, maybe in a worker."""

        def work(task: list[PackedBatch]) -> tuple[list[_T], EncodedEntries, dict[int, bytes]]:
            outcomes, encoded = [], EncodedEntries()
            hashes: defaultdict[int, list[int]] = defaultdict(list)
            for batch in map(PackedBatch.unpacked, task):
                outcomes.append(prepare(batch))
                pages = page_keys(keys_of(batch["url"], self.base))
                encoded.add(partitions := partitions_of_pages(pages), batch)
                append_each(hashes, partitions, map(hash, pages))
            return outcomes, encoded.finished(), {at: _truncated(own) for at, own in hashes.items()}

        tasks = grouped(((packed(batch), len(batch)) for batch in batches), _TASK_ENTRIES)
        with closing(in_parallel(work, tasks, self.__len__)) as results:
            for outcomes, encoded, checksums in results:
                self._entries.add(encoded)
                for partition, own in checksums.items():
                    self._checksums[partition] += own
                yield from outcomes

    def partitions_with_duplicates(self) -> Iterator[int]:
        """The partitions in which two entries may be one page. Call it only once."""
        for partition in sorted(self._checksums):
            checksums = array("I", self._checksums.pop(partition))
            if len(set(checksums)) < len(checksums):
                yield partition

    def partitions(
        self, also: Iterable[int] = (), *, remove: bool = False
    ) -> Iterator[tuple[int, list[Entry]]]:
        """Each partition in order, with its pages. Those in `also` come even if they are empty.

        To change the entries, `remove` them and `put` them back.
        """
        pages = self._entries.select(_is_page)
        for group in _groups(pages, also):
            found = pages.entries(group)
            if remove:
                self._entries.remove(pages, group)
            yield from found.items()

    def batches(
        self, wanted: CategoryTest, also: Iterable[int] = (), without: str = ""
    ) -> Iterator[tuple[list[int], Batch]]:
        """As `partitions`, but a few at a time, with the listed entries of some categories."""
        found = self._entries.select(
            lambda each: _is_page(each) and not each.reason and wanted(each)
        )
        return ((group, found.batch(*group, without=without)) for group in _groups(found, also))

    def left_out_urls(self, partitions: Iterable[int]) -> list[str]:
        found = self._entries.select(lambda each: _is_page(each) and bool(each.reason))
        return list(found.batch(*partitions)["url"])

    def put(self, entries: Iterable[Entry]) -> None:
        for batch in batched(entries):
            self._entries.add(self._encoded(Batch.of(batch), EncodedEntries()))

    def rework(self, change: PartitionChange) -> None:
        """Change each partition, on several cores. Entries that go count as duplicates."""
        pages = self._entries.select(_is_page)

        def work(slots: list[int], encoded: EncodedEntries, _: Problems) -> None:
            changed = starmap(change, pages.entries(slots).items())
            self._encoded(Batch.of(list(chain.from_iterable(changed))), encoded)

        self._replace(pages, pages.sizes, work, Problems(), by_id=False)

    def rework_batches(
        self, change: BatchChange, partitions: Iterable[int] | None = None, without: str = ""
    ) -> None:
        """As `rework`, for some partitions or all. The field `without` loses its old values."""
        pages = self._entries.select(_is_page)

        def work(slots: list[int], encoded: EncodedEntries, _: Problems) -> None:
            self._encoded(change(slots, pages.batch(*slots, without=without)), encoded)

        slots = pages.sizes if partitions is None else partitions
        self._replace(pages, slots, work, Problems(), by_id=False)

    def group_by_id(self) -> None:
        """Move the listed entries that have ids into blocks of ids."""
        found = self._entries.select(lambda each: _has_listed_ids(each) and not each.by_id)

        def work(slots: list[int], encoded: EncodedEntries, _: Problems) -> None:
            for category, content in found.stored(slots):
                encoded.add_stored(category, content)

        self._replace(found, found.sizes, work, Problems(), by_id=True)

    def rework_ids(
        self, wanted: CategoryTest, change: Callable[[Batch, Problems], None], problems: Problems
    ) -> None:
        """Change the listed entries with ids in some categories, a few slots at a time."""
        found = self._entries.select(lambda each: _has_listed_ids(each) and wanted(each))

        def work(slots: list[int], encoded: EncodedEntries, own: Problems) -> None:
            change(batch := found.batch(*slots), own)
            encoded.add(blocks_of(batch["id"]), batch)

        self._replace(found, found.sizes, work, problems, by_id=True)

    def entries(
        self, sections: Iterable[str] | None = None, *, ids: bool | None = None
    ) -> EntryView:
        """The listed entries: all, or those of some sections, with or without ids."""
        names = None if sections is None else set(sections)
        return self.view(
            lambda category: (
                category.reason is None
                and (names is None or category.group in names)
                and ids in (None, category.has_id)
            )
        )

    @contextmanager
    def without_ids(self, sections: Sequence[str]) -> Iterator[EntryView]:
        """The listed entries of some sections, stored so that all can be split by their URL."""
        if not self.entries(sections, ids=True):
            yield self.entries(sections)
            return
        with Run.of((replace(e, id=None) for e in self.entries(sections)), self.base) as run:
            yield run.entries()

    def left_out_entries(self) -> EntryView:
        return self.view(lambda category: category.reason is not None)

    def by_rank(self) -> Iterator[Entry]:
        """All entries. A listed page comes last, and so wins over a draft of the same file."""
        return chain(self.left_out_entries(), self.entries())

    def view(self, wanted: CategoryTest) -> EntryView:
        by_url = self._entries.select(lambda category: not category.by_id and wanted(category))
        by_id = self._entries.select(lambda category: category.by_id and wanted(category))
        return EntryView(by_url, by_id, self.base)

    def has(self, wanted: CategoryTest) -> bool:
        return bool(self._entries.select(wanted).categories)

    @property
    def listed(self) -> Counter[str]:
        """The number of listed entries in each section."""
        return self._count(lambda category: None if category.reason else category.group)

    @property
    def left_out(self) -> Counter[Reason]:
        """The number of entries that each reason keeps out."""
        return self._count(lambda category: category.reason)

    def languages_of_ids(self, section: str) -> set[str]:
        """The languages among a section's listed entries that have ids."""
        return {
            lang
            for group, lang in self._entries.languages
            if lang and (group or DEFAULT_SECTION) == section
        }

    def select(self, keep: Callable[[Entry], bool]) -> "Run":
        return Run.of(filter(keep, self.entries()), self.base)

    def summary(self) -> str:
        """One line with the counts by reason."""
        line = f"{plural(self.listed.total(), 'URL')} listed"
        if undated := len(
            self.view(lambda category: not (category.reason or category.has_lastmod))
        ):
            line += f", {undated:,} without a date"
        if left_out := self.left_out:
            reasons = ", ".join(
                f"{why.words}: {count:,}" for why, count in sorted(left_out.items())
            )
            line += f", {left_out.total():,} left out ({reasons})"
        if self.duplicates:
            line += f", {plural(self.duplicates, 'duplicate')} merged"
        return line

    def close(self) -> None:
        self._entries.spool.close()
        if self.ledger is not None:
            self.ledger.close()

    def __len__(self) -> int:
        return self._entries.spool.counts.total()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _count(self, name_of: Callable[[Category], _T | None]) -> Counter[_T]:
        counts: Counter[_T] = Counter()
        for category, sizes in self._entries.select(lambda _: True).categories.items():
            if name := name_of(category):
                counts[name] += sizes.total()
        return counts

    def _encoded(self, batch: Batch, encoded: EncodedEntries) -> EncodedEntries:
        if batch:
            encoded.add(partitions_of(keys_of(batch["url"], self.base)), batch)
        return encoded

    def _replace(
        self,
        selection: Selection,
        slots: Iterable[int],
        work: Callable[[list[int], EncodedEntries, Problems], None],
        problems: Problems,
        *,
        by_id: bool,
    ) -> None:
        """Replace the entries of some slots by those that `work` encodes, maybe in a worker."""
        sizes = {slot: selection.sizes[slot] for slot in sorted(slots)}

        def do(task: list[int]) -> tuple[EncodedEntries, Problems]:
            encoded, found = EncodedEntries(by_id=by_id), Problems()
            for group in grouped(((slot, sizes[slot]) for slot in task), _DECODED_AT_ONCE):
                work(group, encoded, found)
            return encoded.finished(), found

        tasks, total = list(grouped(sizes.items(), _TASK_ENTRIES)), sum(sizes.values())
        before = len(self)
        with closing(in_parallel(do, tasks, lambda: total)) as results:
            for task, (encoded, found) in zip(tasks, results, strict=True):
                self._entries.remove(selection, task)
                self._entries.add(encoded)
                problems.absorb(found)
        self.duplicates += before - len(self)


def grouped(sized: Iterable[tuple[_T, int]], enough: int) -> Iterator[list[_T]]:
    """Items in groups whose sizes add up to `enough`."""
    group, total = [], 0
    for item, size in sized:
        group.append(item)
        if (total := total + size) >= enough:
            yield group
            group, total = [], 0
    if group:
        yield group


def _groups(selection: Selection, also: Iterable[int]) -> Iterator[list[int]]:
    sizes = ((slot, selection.sizes[slot]) for slot in sorted({*selection.sizes, *also}))
    return grouped(sizes, _DECODED_AT_ONCE)


def _is_page(category: Category) -> bool:
    return category.reason != Reason.INVALID and not category.by_id


def _has_listed_ids(category: Category) -> bool:
    return category.has_id and not category.reason


def _truncated(hashes: list[int]) -> bytes:
    """Four of the eight bytes of each hash."""
    return array("I", array("q", hashes).tobytes())[::2].tobytes()
