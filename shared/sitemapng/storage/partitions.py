"""Where an entry waits: in a partition by a hash of its page, or in a block of ids."""

from collections.abc import Iterable, Sequence
from zlib import crc32

from sitemapng.model.spellings import identities
from sitemapng.model.urls import BaseUrl

HASH_BITS = 32
# A partition of ten million URLs still fits a cache. The ledger's order depends on this number.
PARTITION_BITS = 10
# The size of a bucket is a multiple of it, for the usual numbers of languages.
IDS_PER_BLOCK = 500


def keys_of(urls: Sequence[str], base: BaseUrl) -> list[str]:
    """What identifies each address. It leaves out the base, so that a site can move."""
    return [key.removeprefix(base.identity) for key in identities(urls)]


def page_keys(keys: Iterable[str]) -> list[bytes]:
    """What the keys of all spellings of each page share."""
    return [key.removesuffix(".html").removesuffix("/").encode() for key in keys]


def partitions_of_pages(pages: Iterable[bytes]) -> list[int]:
    shift = HASH_BITS - PARTITION_BITS
    return [checksum >> shift for checksum in map(crc32, pages)]


def partitions_of(keys: Iterable[str]) -> list[int]:
    """All spellings of a page meet in one partition."""
    return partitions_of_pages(page_keys(keys))


def blocks_of(ids: Iterable[int]) -> list[int]:
    return [(id - 1) // IDS_PER_BLOCK for id in ids]
