"""Split entries by leading bits of a hash of their URL, so that no entry moves another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from zlib import crc32

from sitemapng.files.spool import Spool
from sitemapng.model import limits
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl, identity

_HASH_BITS = 32
_PARTITION_BITS = 8
PARTITIONS = 1 << _PARTITION_BITS

# A section's name (None for what is left out), and whether the entries have ids.
Shelf = tuple[str | None, bool]


def keys_of(entries: Iterable[Entry], base: BaseUrl) -> list[str]:
    """What identifies each entry. It leaves out the base, so that a site can move."""
    prefix = base.identity
    return [identity(entry.url).removeprefix(prefix) for entry in entries]


def partitions_of(keys: Iterable[str]) -> list[int]:
    shift = _HASH_BITS - _PARTITION_BITS
    return [checksum >> shift for checksum in map(crc32, map(str.encode, keys))]


class Pool:
    """Entries that can be read again and again, whole or by leading bits of their hash."""

    def __init__(
        self, spool: Spool[tuple[Shelf, int], Entry], shelves: Sequence[Shelf], base: BaseUrl
    ) -> None:
        self._spool = spool
        self._shelves = shelves
        self._base = base

    def __len__(self) -> int:
        return self.count("")

    def __iter__(self) -> Iterator[Entry]:
        """All entries in a stable order, which is URL order up to 50,000."""
        for _, entries in self._leaves(""):
            yield from entries

    def count(self, bits: str) -> int:
        if len(bits) > _PARTITION_BITS:
            return len(self.load(bits))
        return sum(self._spool.counts[place] for place in self._places(bits))

    def load(self, bits: str) -> list[Entry]:
        entries: list[Entry] = []
        for place in self._places(bits[:_PARTITION_BITS]):
            entries += self._spool.load(place)
        if len(bits) > _PARTITION_BITS:
            entries = [
                entry
                for entry, key in zip(entries, keys_of(entries, self._base), strict=True)
                if crc32(key.encode()) >> (_HASH_BITS - len(bits)) == int(bits, 2)
            ]
        entries.sort(key=attrgetter("url"))
        return entries

    def shards(
        self, render: Callable[[str, list[Entry]], bytes], bits: str = ""
    ) -> Iterator[tuple[str, str | None, bytes]]:
        """The bits, newest date and content of each file. Only one that is too full splits."""
        for leaf, entries in self._leaves(bits):
            content = render(leaf, entries)
            newest = newest_date(entries)
            entries.clear()
            if len(content) <= limits.MAX_BYTES:
                yield leaf, newest, content
            else:
                for half in _halves(leaf):
                    yield from self.shards(render, half)

    def _leaves(self, bits: str) -> Iterator[tuple[str, list[Entry]]]:
        count = self.count(bits)
        if count > limits.MAX_URLS:
            for half in _halves(bits):
                yield from self._leaves(half)
        elif count:
            yield bits, self.load(bits)

    def _places(self, bits: str) -> list[tuple[Shelf, int]]:
        first = int(bits.ljust(_PARTITION_BITS, "0"), 2)
        partitions = range(first, first + (PARTITIONS >> len(bits)))
        return [(shelf, partition) for shelf in self._shelves for partition in partitions]


def newest_date(entries: Iterable[Entry]) -> str | None:
    return max(filter(None, map(attrgetter("lastmod"), entries)), default=None)


def _halves(bits: str) -> tuple[str, str]:
    if len(bits) == _HASH_BITS:
        raise SitemapError("one URL, with its images and videos, is too large for any sitemap")
    return bits + "0", bits + "1"
