"""Read stored entries back: all, by leading bits of a hash of their URL, or by ranges of ids."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from zlib import crc32

from sitemapng.model import limits
from sitemapng.model.batch import Batch
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.entry_spool import Selection
from sitemapng.storage.partitions import (
    HASH_BITS,
    IDS_PER_BLOCK,
    PARTITION_BITS,
    keys_of,
    page_keys,
)
from sitemapng.storage.workers import in_parallel

FileContent = bytes | bytearray
# The bits, the newest date and the content of a file.
Shard = tuple[str, str | None, FileContent]


class EntryView:
    """Entries that can be read again and again."""

    def __init__(self, by_url: Selection, by_id: Selection, base: BaseUrl) -> None:
        self._by_url = by_url
        self._by_id = by_id
        self._base = base

    def __len__(self) -> int:
        return self._by_url.sizes.total() + self._by_id.sizes.total()

    def __iter__(self) -> Iterator[Entry]:
        """All entries in a stable order, which is URL order up to 50,000."""
        return chain.from_iterable(map(Batch.entries, self.batches()))

    def batches(self) -> Iterator[Batch]:
        by_url, by_id = self._by_url, self._by_id
        if len(self) > limits.MAX_URLS:
            yield from self._partitions("")
            yield from map(self._block, sorted(by_id.sizes))
        elif self:
            parts = [slots.batch(*slots.sizes) for slots in (by_url, by_id) if slots.sizes]
            yield Batch.joined(parts).sorted_by("url")

    def id_ranges(self, size: int) -> list[range]:
        """Of the ranges of `size` ids that start at 1, those that may hold an entry."""
        found = {
            number
            for block in self._by_id.sizes
            for number in _overlapping(block * IDS_PER_BLOCK, IDS_PER_BLOCK, size)
        }
        return [range(number * size + 1, (number + 1) * size + 1) for number in sorted(found)]

    def with_ids_in(self, ids: range) -> Iterator[Batch]:
        """By id and URL, with all entries of an id in one batch."""
        blocks = _overlapping(ids.start - 1, len(ids), IDS_PER_BLOCK)
        for batch in map(self._block, filter(self._by_id.sizes.__contains__, blocks)):
            rows = range(*(bisect_left(batch["id"], id) for id in (ids.start, ids.stop)))
            if rows:
                yield batch if len(rows) == len(batch) else batch.take(rows)

    def shards(
        self,
        render: Callable[[str, Iterable[Batch]], FileContent],
        max_urls: int,
        pack: Callable[[FileContent], FileContent] = lambda content: content,
    ) -> Iterator[Shard]:
        """The files of entries without ids. Only one that is too full splits.

        `pack` finishes a file's content once it is known to fit.
        """
        assert not self._by_id.sizes

        def make(bits: str) -> list[Shard]:
            dates: list[str] = []
            batches = self._partitions(bits) if bits else self.batches()
            content = render(bits, _noting_dates(batches, dates))
            if len(content) <= limits.MAX_BYTES:
                return [(bits, max(dates) or None, pack(content))]
            del content
            return []

        def files(plan: list[str]) -> Iterator[Shard]:
            for bits, made in zip(plan, in_parallel(make, plan, self.__len__), strict=True):
                if made:
                    yield made.pop()
                else:
                    yield from files([*self._halved(bits, max_urls)])

        return files([*self._plan("", max_urls)])

    def _plan(self, bits: str, max_urls: int) -> Iterator[str]:
        if len(bits) > PARTITION_BITS:
            count = sum(map(len, self._partitions(bits)))
        else:
            count = sum(map(self._by_url.sizes.__getitem__, _partitions_below(bits)))
        if count > max_urls:
            yield from self._halved(bits, max_urls)
        elif count:
            yield bits

    def _halved(self, bits: str, max_urls: int) -> Iterator[str]:
        if len(bits) == HASH_BITS:
            raise SitemapError("one page, with its images and videos, is too large for a sitemap")
        yield from self._plan(bits + "0", max_urls)
        yield from self._plan(bits + "1", max_urls)

    def _partitions(self, bits: str) -> Iterator[Batch]:
        """One partition at a time, which fits the CPU's cache."""
        for partition in filter(self._by_url.sizes.__contains__, _partitions_below(bits)):
            batch = self._by_url.batch(partition)
            if len(bits) > PARTITION_BITS:
                checksums = enumerate(map(crc32, page_keys(keys_of(batch["url"], self._base))))
                shift, wanted = HASH_BITS - len(bits), int(bits, 2)
                batch = batch.take([row for row, own in checksums if own >> shift == wanted])
            yield batch.sorted_by("url")

    def _block(self, block: int) -> Batch:
        return self._by_id.batch(block).sorted_by("id", "url")


def newest_date(batch: Batch) -> str | None:
    return max(filter(None, batch["lastmod"]), default=None)


def _noting_dates(batches: Iterable[Batch], dates: list[str]) -> Iterator[Batch]:
    for batch in batches:
        dates.append(newest_date(batch) or "")
        yield batch


def _partitions_below(bits: str) -> range:
    bits = bits[:PARTITION_BITS]
    first = int(bits.ljust(PARTITION_BITS, "0"), 2)
    return range(first, first + (1 << PARTITION_BITS - len(bits)))


def _overlapping(start: int, length: int, size: int) -> range:
    """The numbers of the pieces of `size` that a stretch from `start` touches."""
    return range(start // size, (start + length - 1) // size + 1)
