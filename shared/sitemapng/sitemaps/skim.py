"""Skim a published file for its URLs, without the checks of the strict reader.

A file that we are about to replace must be understood even if it is broken, and a million URLs
must be counted in no time.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from pathlib import Path

_HEAD_BYTES = 1_024
_CHUNK_BYTES = 1 << 20
_LOC = re.compile(rb"<(?:(?!image:)\w+:)?loc>\s*(?:<!\[CDATA\[\s*)?([^<\]\s][^<\]]*)")
_ENTITY = re.compile(r"&#?\w+;")
_LASTMOD = re.compile(rb"<lastmod>([^<]+)</lastmod>")


def locations(xml: bytes) -> list[str]:
    """The URLs of the pages in a sitemap, or of the files in an index."""
    urls = (url.decode(errors="replace").strip() for url in _LOC.findall(xml))
    # HTML would also read the `&copy` of a query as an entity.
    return [_ENTITY.sub(lambda entity: unescape(entity[0]), url) for url in urls]


def newest_lastmod(xml: bytes) -> str:
    return bytes(max(_LASTMOD.findall(xml), default=b"")).decode()


def foreign_locations(path: Path) -> tuple[bool, list[str]]:
    """Whether anyone's XML sitemap is an index, and its URLs."""
    # Without its zero bytes, UTF-16 is near enough to ASCII.
    content = b"".join(chunks_of(path, path.name)).replace(b"\0", b"")
    return bool(re.search(rb"<(\w+:)?sitemapindex", content)), locations(content)


def head_of(path: Path, name: str, size: int = _HEAD_BYTES) -> bytes:
    return next(chunks_of(path, name, size), b"")[:size]


def chunks_of(path: Path, name: str, size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    """Whole lines of a file, as far as it can be read."""
    if path.is_file():
        with (
            suppress(OSError, EOFError, zlib.error),
            gzip.open(path) if name.endswith(".gz") else path.open("rb") as stream,
        ):
            while chunk := stream.read(size):
                yield chunk + stream.readline(size)
