"""Entries travel in batches, and are stored in one encoding: as rows of MessagePack."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from types import GenericAlias
from typing import Any, NamedTuple, TypeVar

from msgspec import Raw, defstruct, msgpack

from sitemapng.model.batch import Batch, Columns, Same
from sitemapng.model.entry import Entry
from sitemapng.model.notes import merged_notes
from sitemapng.storage.spool import scratch_file

_T = TypeVar("_T")

# The runs that release 0.3.0 stored have these fields. Each is now a value in some `Notes`.
FIELDS_NOW_IN_NOTES = {
    **{name: ("dates", name) for name in ("source_path", "built_path", "includes", "shows")},
    **{name: ("dates", name) for name in ("source_patterns", "named_sources", "article")},
    "created": ("dates", "stated"),
    "text_hash": ("hashes", "text"),
    "numbered_hash": ("hashes", "numbered"),
    "built_url": ("theme", "built_url"),
    "omitted_in": ("omission", "folder"),
}
_FIRST_BATCH = 100
# The objects of a larger one would not fit the CPU's cache.
_LARGEST_BATCH = 1_500
# Gives each row of an encoded list, still encoded.
split_rows = msgpack.Decoder(list[Raw]).decode


def lazy_batches(items: Iterable[_T]) -> Iterator[Iterator[_T]]:
    """Use each up before the next. They start small, so that a slow source shows progress."""
    remaining, size = iter(items), _FIRST_BATCH
    for first in remaining:
        yield chain([first], islice(remaining, size - 1))
        size = min(size + size // 4, _LARGEST_BATCH)


def batched(items: Iterable[_T]) -> Iterator[list[_T]]:
    return map(list, lazy_batches(items))


class Layout(NamedTuple):
    """The fields that each stored row holds, and the values that all rows share.

    Storing every field of every entry would slow a large dump by a quarter.
    """

    names: tuple[str, ...]
    shared: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, batch: Batch) -> "Layout":
        columns = sorted(batch.columns.items())
        shared = {n: own.value for n, own in columns if isinstance(own, Same) and n != "url"}
        return cls(tuple(name for name, _ in columns if name not in shared), tuple(shared.items()))

    def rows(self, batch: Batch) -> Iterator[tuple[Any, ...]]:
        return zip(*map(batch.__getitem__, self.names), strict=True)

    def decode(self, content: bytes, without: str = "") -> Batch:
        """The batch for an encoded list of one row or more. The field `without` is skipped."""
        rows = _decoder(self.names, without)(content)
        columns: Columns = {name: Same(value, len(rows)) for name, value in self.shared}
        columns.update(zip(self.names, zip(*rows, strict=True), strict=True))
        columns.pop(without, None)
        return Batch(columns)

    def column(self, content: bytes, name: str) -> list[Any]:
        """One field of an encoded list of rows."""
        if name not in self.names:
            return [dict(self.shared)[name]] * len(split_rows(content))
        return [row.value for row in _column_decoder(self.names.index(name))(content)]


@cache
def _column_decoder(position: int) -> Callable[[bytes], Any]:
    # A struct skips the values after its last field, and a tuple cannot.
    fields = [*((f"skipped{at}", Raw) for at in range(position)), ("value", Any)]
    row = defstruct("Row", fields, array_like=True, gc=False)
    return msgpack.Decoder(GenericAlias(list, row)).decode


@cache
def _decoder(names: tuple[str, ...], skipped: str) -> Callable[[bytes], Any]:
    types = Entry.__annotations__ | {skipped: Raw}
    row = GenericAlias(tuple, tuple(types.get(name, Any) for name in names))
    return msgpack.Decoder(GenericAlias(list, row)).decode


def encode_batch(batch: Batch) -> bytes:
    layout = Layout.of(batch)
    return msgpack.encode((*layout, msgpack.encode(list(layout.rows(batch)))))


def decode_batch(content: bytes) -> Batch:
    names, shared, rows = msgpack.decode(content)
    batch = Layout(tuple(names), tuple(shared)).decode(rows)
    for name in batch.columns.keys() & FIELDS_NOW_IN_NOTES.keys():
        key, new_name = FIELDS_NOW_IN_NOTES[name]
        notes = batch.writable("notes")
        for row, value in enumerate(batch.columns.pop(name)):
            notes[row] = (
                merged_notes({key: {new_name: value}}, notes[row] or {}) if value else notes[row]
            )
    return batch


class Recording:
    """Batches, kept as they pass so that they can be played again. Close it when done."""

    def __init__(self) -> None:
        self._file = scratch_file()
        self._sizes: list[int] = []

    def of(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._sizes.append(self._file.write(encode_batch(batch)))
            yield batch

    def blocks(self) -> Iterator[bytes]:
        self._file.seek(0)
        return map(self._file.read, self._sizes)

    def close(self) -> None:
        self._file.close()
