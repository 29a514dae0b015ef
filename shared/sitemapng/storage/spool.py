"""Lists of structs that wait on disk once there are many."""

import os
import sys
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from msgspec import msgpack

from sitemapng.model.problems import SitemapError

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")

_IN_MEMORY_BYTES = 1 << 20
_WAITING_BYTES = 12 << 20
# In MessagePack, this byte and a count of four bytes start a list.
_LIST = b"\xdd"
encode = msgpack.Encoder().encode


class _ScratchFile(SpooledTemporaryFile[bytes]):
    def rollover(self) -> None:
        with self._writing():
            super().rollover()
        _on_disk.add(self)

    def write(self, data: Any) -> int:
        with self._writing():
            return super().write(data)

    def writelines(self, blocks: Iterable[Any]) -> None:
        with self._writing():
            super().writelines(blocks)

    def close(self) -> None:
        # A full disk fails the last flush again, and nobody will read those bytes.
        with suppress(OSError):
            super().close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
            self.flush()
        except OSError as error:
            raise SitemapError(
                f"the temporary folder {gettempdir()} cannot be written: {error.strerror}. "
                "Set TMPDIR to another folder."
            ) from error


_on_disk: WeakSet[_ScratchFile] = WeakSet()


def scratch_file() -> SpooledTemporaryFile[bytes]:
    """A file with no name, so that a killed process leaves nothing behind."""
    return _ScratchFile(_IN_MEMORY_BYTES)


def scratch_descriptors() -> list[int]:
    """Those of the scratch files that a worker may have to read."""
    return [file.fileno() for file in _on_disk if not file.closed]


def append_each(
    lists: Mapping[_Key, list[Any]], keys: Iterable[_Key], values: Iterable[object]
) -> None:
    """`lists[key].append(value)` for each pair, in a loop that never leaves C."""
    deque(map(list.append, map(lists.__getitem__, keys), values), maxlen=0)


class Spool(Generic[_Key, _Item]):
    """Items grouped by key, to be read back one key at a time."""

    def __init__(self, kind: type[_Item]) -> None:
        self.counts: Counter[_Key] = Counter()
        self._decode = msgpack.Decoder(list[kind]).decode  # type: ignore[valid-type]
        self._file = scratch_file()
        self._end = 0
        # The start and size of each of a key's blocks in the file.
        self._blocks: defaultdict[_Key, array[int]] = defaultdict(partial(array, "q"))
        self._waiting: defaultdict[_Key, bytearray] = defaultdict(bytearray)
        self._waiting_bytes = 0

    def scatter(self, keys: Sequence[_Key], items: Sequence[_Item]) -> None:
        """Add each item under its own key."""
        encoded = list(map(encode, items))
        deque(map(bytearray.extend, map(self._waiting.__getitem__, keys), encoded), maxlen=0)
        self.counts.update(keys)
        self._waiting_bytes += sum(map(len, encoded))
        if self._waiting_bytes >= _WAITING_BYTES:
            self.flush()

    def add(self, blocks: Iterable[tuple[_Key, int, bytes]]) -> None:
        """Add blocks of items that are encoded already, each with its key and its count."""
        for key, count, block in blocks:
            self._waiting[key] += block
            self._waiting_bytes += len(block)
            self.counts[key] = self.counts.get(key, 0) + count
        if self._waiting_bytes >= _WAITING_BYTES:
            self.flush()

    def flush(self) -> None:
        """Free the memory of the items so far, unless it is little."""
        if self._waiting_bytes < _IN_MEMORY_BYTES:
            return
        self._file.rollover()
        self._file.seek(self._end)
        for key, block in self._waiting.items():
            self._blocks[key].extend((self._end, len(block)))
            self._end += len(block)
        self._file.writelines(self._waiting.values())
        self._waiting.clear()
        self._waiting_bytes = 0

    def load(self, *keys: _Key) -> list[_Item]:
        items: list[_Item] = self._decode(self.encoded(keys))
        return items

    def encoded(self, keys: Sequence[_Key]) -> bytes:
        """The items of some keys, as one list in MessagePack."""
        pieces: list[bytes | bytearray] = [
            _LIST,
            sum(map(self.counts.__getitem__, keys)).to_bytes(4),
        ]
        for key in keys:
            places = self._blocks.get(key, ())
            pieces += (*map(self._read, places[::2], places[1::2]), self._waiting.get(key, b""))
        return b"".join(pieces)

    def remove(self, key: _Key) -> None:
        self.counts.pop(key, None)
        self._blocks.pop(key, None)
        self._waiting_bytes -= len(self._waiting.pop(key, b""))

    def close(self) -> None:
        self._waiting.clear()
        self._file.close()

    def _read(self, start: int, size: int) -> bytes:
        if sys.platform == "win32":
            self._file.seek(start)
            return self._file.read(size)
        # Workers share the file's position with their parent.
        return os.pread(self._file.fileno(), size, start)
