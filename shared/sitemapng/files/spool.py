"""Lists of structs that wait on disk once there are many."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from msgspec import msgpack

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")

_IN_MEMORY_BYTES = 4 << 20
_IN_MEMORY_ITEMS = 50_000


def scratch_file() -> "SpooledTemporaryFile[bytes]":
    """A file with no name, so that a killed process leaves nothing behind."""
    return SpooledTemporaryFile(_IN_MEMORY_BYTES)


class Spool(Generic[_Key, _Item]):
    """Items filed under keys, to be read back one key at a time."""

    def __init__(self, kind: type[_Item]) -> None:
        self.counts: Counter[_Key] = Counter()
        self._decode = msgpack.Decoder(list[kind]).decode  # type: ignore[valid-type]
        self._file = scratch_file()
        self._end = 0
        self._blocks: defaultdict[_Key, list[tuple[int, int]]] = defaultdict(list)
        self._waiting: defaultdict[_Key, list[_Item]] = defaultdict(list)
        self._waiting_count = 0

    def scatter(self, keys: Iterable[_Key], items: list[_Item]) -> None:
        """File each item under its own key. Call `flush` before reading."""
        waiting = self._waiting
        for key, item in zip(keys, items, strict=True):
            waiting[key].append(item)
        self._waiting_count += len(items)
        if self._waiting_count >= _IN_MEMORY_ITEMS:
            self.flush()

    def flush(self) -> None:
        for key, items in self._waiting.items():
            self.extend(key, items)
        self._waiting.clear()
        self._waiting_count = 0

    def extend(self, key: _Key, items: list[_Item]) -> None:
        block = msgpack.encode(items)
        self._file.seek(self._end)
        self._file.write(block)
        self._blocks[key].append((self._end, len(block)))
        self._end += len(block)
        self.counts[key] += len(items)

    def load(self, key: _Key) -> list[_Item]:
        items: list[_Item] = []
        for start, size in self._blocks.get(key, ()):
            self._file.seek(start)
            items += self._decode(self._file.read(size))
        return items

    def close(self) -> None:
        # A full disk fails the last flush again, and nobody will read those bytes.
        with suppress(OSError):
            self._file.close()
