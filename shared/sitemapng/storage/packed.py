"""Batches on their way from one process to another."""

from collections.abc import Callable
from functools import cache, cached_property
from types import GenericAlias
from typing import Any

from msgspec import msgpack

from sitemapng.model.batch import Batch, Columns, Same
from sitemapng.model.entry import Entry


class PackedBatch(Batch):
    """A batch whose columns stay encoded until they are used, so it is cheap to pass on."""

    def __init__(self, batch: Batch) -> None:
        self._length = len(batch)
        self._encoded = {
            name: column if isinstance(column, Same) else msgpack.encode(list(column))
            for name, column in batch.columns.items()
        }

    @cached_property
    def columns(self) -> Columns:  # type: ignore[override]
        return self.unpacked().columns

    @property
    def is_untouched(self) -> bool:
        return "columns" not in vars(self)

    def unpacked(self) -> Batch:
        """A copy of the batch as it was packed."""
        return Batch(
            {
                name: column if isinstance(column, Same) else _decoder(name)(column)
                for name, column in self._encoded.items()
            }
        )

    def has(self, name: str) -> bool:
        return name in (self._encoded if self.is_untouched else self.columns)

    def __len__(self) -> int:
        return self._length if self.is_untouched else super().__len__()


def packed(batch: Batch) -> PackedBatch:
    if isinstance(batch, PackedBatch) and batch.is_untouched:
        return batch
    return PackedBatch(batch)


@cache
def _decoder(name: str) -> Callable[[bytes], Any]:
    return msgpack.Decoder(GenericAlias(list, Entry.__annotations__[name])).decode
