"""A run's entries on disk, grouped by category and by slot.

A slot is a partition, or a block of ids: see `partitions.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Self

from msgspec import Raw

from sitemapng.model.batch import Batch, combined
from sitemapng.model.entry import DEFAULT_SECTION, Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.storage.batches import Layout, split_rows
from sitemapng.storage.partitions import blocks_of
from sitemapng.storage.spool import Spool, encode

MAX_SECTIONS = 1_000
# A block of ids takes a key for each section and language. This many hold over a billion ids.
_MAX_KEYS = 1_000_000
SPARSE_IDS_ADVICE = (
    "Leave the id out, so that the files are split by URL, or give ids that count up from 1."
)
# A key of the spool is a slot, followed by this many bits for the number of a category.
_CATEGORY_BITS = 24


class Category(NamedTuple):
    """What the entries stored together have in common, so that a query can skip the others."""

    # The values of these fields, and whether they have a value in those after `has_`.
    group: str
    reason: Reason | None
    themed: bool
    has_lastmod: bool
    has_lang: bool
    has_news: bool
    has_id: bool
    has_alternates: bool
    has_family: bool
    # Its slots are blocks of ids, and not partitions.
    by_id: bool
    layout: Layout

    @property
    def names_translations(self) -> bool:
        return self.has_alternates or self.has_family


CategoryTest = Callable[[Category], bool]
_RowsBySlot = defaultdict[int, list[bytes | Raw]]


class EncodedEntries:
    """Entries that are ready for the spool. A worker can make them, and send them cheaply."""

    def __init__(self, *, by_id: bool = False) -> None:
        self.by_id = by_id
        self._rows: defaultdict[Category, _RowsBySlot] = defaultdict(partial(defaultdict, list))
        # Once it is finished: the slot, the count and the bytes of each category's rows.
        self.blocks: dict[Category, list[tuple[int, int, bytes]]] = {}
        # The pairs of section and language among entries that are stored by id.
        self.languages: set[tuple[str | None, str | None]] = set()

    def add(self, slots: Iterable[int], batch: Batch) -> None:
        layout = Layout.of(batch)

        def rows_by_slot(values: tuple[Any, ...]) -> _RowsBySlot:
            category = Category._make(
                (values[0] or DEFAULT_SECTION, *values[1:], self.by_id, layout)
            )
            return self._rows[category]

        columns = [
            batch.has_value(name[4:]) if name[:4] == "has_" else batch[name]
            for name in Category._fields[:-2]
        ]
        targets = combined(columns, rows_by_slot)
        for target, slot, row in zip(targets, slots, map(encode, layout.rows(batch)), strict=True):
            target[slot].append(row)
        if self.by_id and "lang" in batch.columns:
            self.languages.update(zip(batch["group"], batch["lang"], strict=True))

    def add_stored(self, category: Category, content: bytes) -> None:
        """Add stored rows under their blocks of ids, without decoding and encoding them again."""
        layout = category.layout
        target = self._rows[category._replace(by_id=True)]
        blocks = blocks_of(layout.column(content, "id"))
        for block, row in zip(blocks, split_rows(content), strict=True):
            target[block].append(row)
        if category.has_lang:
            languages = set(layout.column(content, "lang"))
            self.languages.update((category.group, lang) for lang in languages)

    def finished(self) -> Self:
        for category in list(self._rows):
            rows = self._rows.pop(category).items()
            self.blocks[category] = [(slot, len(own), b"".join(own)) for slot, own in rows]
        return self


class EntrySpool:
    """All entries of a run. Close it when done."""

    def __init__(self) -> None:
        self.languages: set[tuple[str | None, str | None]] = set()
        self.spool: Spool[int, Entry] = Spool(Entry)
        self.numbers: dict[Category, int] = {}
        self._sizes: defaultdict[int, Counter[int]] | None = None

    def add(self, encoded: EncodedEntries) -> None:
        for category, blocks in encoded.finished().blocks.items():
            number = self.numbers.setdefault(category, len(self.numbers))
            self.spool.add((slot << _CATEGORY_BITS | number, n, data) for slot, n, data in blocks)
        self.languages |= encoded.languages
        self._sizes = None
        if len({category.group for category in self.numbers}) > MAX_SECTIONS:
            raise SitemapError(
                f"there are more than {MAX_SECTIONS:,} sections, and each needs its own file. Use "
                "fewer sections."
            )
        if encoded.by_id and len(self.spool.counts) > _MAX_KEYS:
            raise SitemapError(
                f"the ids are too far apart to split the files by id. {SPARSE_IDS_ADVICE}"
            )

    def select(self, wanted: CategoryTest) -> "Selection":
        if self._sizes is None:
            self._sizes = defaultdict(Counter)
            for key, count in self.spool.counts.items():
                slot, number = divmod(key, 1 << _CATEGORY_BITS)
                self._sizes[number][slot] = count
        held = {each: self._sizes[at] for each, at in self.numbers.items() if at in self._sizes}
        return Selection(self, {each: sizes for each, sizes in held.items() if wanted(each)})

    def remove(self, selection: "Selection", slots: Sequence[int]) -> None:
        for _, keys in selection.spool_keys(slots):
            for key in keys:
                self.spool.remove(key)
        self._sizes = None


class Selection:
    """The entries that some categories held when they were selected."""

    def __init__(self, entries: EntrySpool, categories: dict[Category, Counter[int]]) -> None:
        self._entries = entries
        # The number of entries in each slot: by category, and in all.
        self.categories = categories
        self.sizes: Counter[int] = Counter()
        for sizes in categories.values():
            self.sizes.update(sizes)

    def batch(self, *slots: int, without: str = "") -> Batch:
        return Batch.joined([batch for _, batch in self._batches(slots, without)])

    def entries(self, slots: Sequence[int]) -> dict[int, list[Entry]]:
        found: dict[int, list[Entry]] = {slot: [] for slot in slots}
        for category, batch in self._batches(slots):
            entries, sizes = iter(batch.entries()), self.categories[category]
            for slot in filter(sizes.__contains__, slots):
                found[slot] += islice(entries, sizes[slot])
        return found

    def stored(self, slots: Sequence[int]) -> Iterator[tuple[Category, bytes]]:
        """The encoded rows of each category."""
        for category, keys in self.spool_keys(slots):
            yield category, self._entries.spool.encoded(keys)

    def spool_keys(self, slots: Sequence[int]) -> Iterator[tuple[Category, list[int]]]:
        for category, sizes in self.categories.items():
            if held := [slot for slot in slots if slot in sizes]:
                number = self._entries.numbers[category]
                yield category, [slot << _CATEGORY_BITS | number for slot in held]

    def _batches(self, slots: Sequence[int], without: str = "") -> Iterator[tuple[Category, Batch]]:
        for category, content in self.stored(slots):
            yield category, category.layout.decode(content, without)
