"""The interface between writers and storage: a writer asks for streams and never sees a path."""

import io
import re
from abc import ABC, abstractmethod
from typing import BinaryIO

from sitemapng.model.problems import SitemapError

# One plain name, so that no writer can leave its folder. `--` cannot stand in an XML comment.
_FILE_NAME = re.compile(r"(?!.*--)\w[\w.-]{0,199}", re.A)
_GZIP_LEVEL = 4
_GZIP_FORMAT = 31


def check_file_name(name: str) -> str:
    if not _FILE_NAME.fullmatch(name):
        raise ValueError("must have only letters, digits, dots, underscores and single hyphens")
    return name


def gzipped(content: bytes | bytearray) -> bytes:
    """A gzip file with no name and no time in it, so that its bytes never vary."""
    from zlib_ng import zlib_ng

    packed = zlib_ng.compress(content, _GZIP_LEVEL, _GZIP_FORMAT)
    # The tenth byte names the system. With 3, Unix, all systems write the same file.
    return packed[:9] + b"\x03" + packed[10:]


class FileSet(ABC):
    """The files of one folder, each written once."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._taken: set[str] = set()

    def reserve(self, name: str) -> BinaryIO:
        """Claim `name` and open its stream. Close the stream when it is written."""
        if name.lower() in self._taken:
            raise SitemapError(
                f"two outputs would both be written to '{name}'. Rename a section, or give one "
                "writer another 'filename' or 'output'."
            )
        stream = self._open(name)
        self._taken.add(name.lower())
        self.names.append(name)
        return stream

    def write(self, name: str, content: bytes | bytearray) -> None:
        """Write a whole file, compressed if its name ends with `.gz`."""
        with self.reserve(name) as stream:
            stream.write(gzipped(content) if name.endswith(".gz") else content)

    def release(self, name: str) -> None:
        """Take a reserved file back."""
        self._remove(name)
        self._taken.remove(name.lower())
        self.names.remove(name)

    def read(self, name: str) -> bytes:
        """The bytes of a file of this set."""
        return self._read(name)

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def _open(self, name: str) -> BinaryIO: ...

    @abstractmethod
    def _remove(self, name: str) -> None: ...


class _KeptBuffer(io.BytesIO):
    def close(self) -> None:
        """Stay readable after the writer is done."""


class MemoryFileSet(FileSet):
    """A file set for the server and for previews."""

    def __init__(self) -> None:
        super().__init__()
        self._buffers: dict[str, _KeptBuffer] = {}

    def _read(self, name: str) -> bytes:
        return self._buffers[name].getvalue()

    def _open(self, name: str) -> BinaryIO:
        return self._buffers.setdefault(name, _KeptBuffer())

    def _remove(self, name: str) -> None:
        del self._buffers[name]
