"""The ledger's file format. Every later release must open what this one writes."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from sitemapng.model.dates import are_w3c
from sitemapng.model.problems import SitemapError
from sitemapng.storage.batches import batched
from sitemapng.storage.partitions import partitions_of
from sitemapng.storage.spool import Spool, scratch_file

FORMAT = "sitemapng-ledger"
VERSION = 4
_HEADER = b'{"format":"%s","version":%d}\n' % (FORMAT.encode(), VERSION)
# Without a last line, a ledger that was cut off between two records would look whole.
_END = b'{"end":true}'
_MAX_LINE_BYTES = 65_536
_BOM = b"\xef\xbb\xbf"


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """What is remembered of one page."""

    page: str
    added: str
    # A record from an older format keeps that format's hash until its page is seen again.
    hash: str | None = None
    # The date of the last commit to its sources, when the content was first seen.
    committed: str | None = None
    # When the content last changed, if a run saw it change or git shows an edit to a post.
    changed: str | None = None
    # For a new page that git could not date: the date of the clone's oldest commit.
    appeared: str | None = None
    # The commit behind its date.
    commit: str | None = None
    stated: str | None = None
    # Hashes of its own file and of its other sources.
    source: str | None = None
    includes: str | None = None
    # The commit at which the content was first seen.
    head: str | None = None

    @property
    def date(self) -> str | None:
        return self.changed or self.committed or self.appeared


class NotALedgerError(SitemapError):
    """What should be a ledger is something else from its first line, such as a login form."""


_DECODER = msgspec.json.Decoder(Record)
_dates_of = attrgetter("added", "committed", "changed", "appeared", "stated")


class _Header(Struct):
    format: str
    version: Annotated[int, Meta(ge=1)]


class Ledger:
    """The stored records by partition, and the file that will replace them."""

    def __init__(self) -> None:
        # The format of the stored records.
        self.version = VERSION
        # Whether the last deployment is known to have had no page at a URL.
        self.was_absent: Callable[[str], bool] = lambda url: False
        self._old: Spool[int, Record] = Spool(Record)
        # The URL at which a published ledger was looked for in vain.
        self.missing_at: str | None = None
        self._encoder = msgspec.json.Encoder()

    def load(self, stream: IO[bytes], name: str) -> None:
        self.version = _version_in(stream.readline(_MAX_LINE_BYTES).removeprefix(_BOM), name)
        for records in _batches(stream, name):
            self._old.scatter(partitions_of([record.page for record in records]), records)
        self._old.flush()

    @property
    def partitions(self) -> Iterable[int]:
        return self._old.counts.keys()

    def old_records(self, partition: int) -> dict[str, Record]:
        return {record.page: record for record in self._old.load(partition)}

    def record_like(self, new: Record) -> Record | None:
        """An old record of the same source file, or else of the same content."""
        return self._by_hash.get(new.source) or self._by_hash.get(new.hash)

    @cached_property
    def _by_hash(self) -> dict[str | None, Record]:
        records = chain.from_iterable(map(self._old.load, sorted(self.partitions)))
        return {key: each for each in records if each.source for key in (each.source, each.hash)}

    def start_new(self) -> IO[bytes]:
        self._new = scratch_file()
        self._new.write(_HEADER)
        return self._new

    def write(self, records: dict[str, Record]) -> None:
        """Add one partition's records. The partitions must come in order."""
        self._new.write(self._encoder.encode_lines([records[page] for page in sorted(records)]))

    def finish_new(self) -> None:
        self._new.write(_END + b"\n")

    def close(self) -> None:
        self._old.close()


def _version_in(line: bytes, name: str) -> int:
    if line.lstrip().startswith(b"<") and not line.startswith(b"<<<<<<<"):
        raise NotALedgerError(f"{name} is a web page, not a ledger")
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (ValueError, RecursionError):
        header = None
    if header is None or header.format != FORMAT:
        raise _damaged(name, 1, "this is not the first line of a ledger", NotALedgerError)
    if header.version > VERSION:
        raise SitemapError(
            f"{name} has ledger format {header.version}, but this version of sitemapng reads "
            f"formats up to {VERSION}. Upgrade sitemapng. The ledger was left as it is."
        )
    return header.version


def _batches(stream: IO[bytes], name: str) -> Iterator[list[Record]]:
    number, ended = 1, False
    for lines in batched(iter(partial(stream.readline, _MAX_LINE_BYTES), b"")):
        try:
            yield _decode(lines)
        except (ValueError, RecursionError):
            # Line by line, to tell the last line and empty ones from damage.
            for at, line in enumerate(lines, number + 1):
                if b"".join(line.split()) == _END:
                    ended = True
                elif line.strip():
                    yield _decode_line(line, name, at)
        number += len(lines)
    if not ended:
        raise _damaged(name, number, "it ends too early")


def _decode(lines: list[bytes]) -> list[Record]:
    records = list(map(_DECODER.decode, lines))
    dates = set(chain.from_iterable(map(_dates_of, records)))
    if not are_w3c(list(dates - {None})):
        raise ValueError("one of its values is not a date")
    return records


def _decode_line(line: bytes, name: str, number: int) -> list[Record]:
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>")):
        raise _damaged(name, number, "it holds a merge conflict")
    try:
        return _decode([line])
    except (ValueError, RecursionError) as error:
        raise _damaged(name, number, str(error)) from None


def _damaged(
    name: str, line: int, cause: str, kind: type[SitemapError] = SitemapError
) -> SitemapError:
    return kind(
        f"{name}, line {line}: the ledger is damaged: {cause}. It was left as it is. "
        "Restore it, or remove it to start a new history."
    )
