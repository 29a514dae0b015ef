"""Entries from a file of text, CSV or JSON, or a workbook, as people and programs save them."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Annotated, Any

from msgspec import Meta

from sitemapng.contracts import Context, Table
from sitemapng.fields.cells import is_comment
from sitemapng.fields.rows import RowReader
from sitemapng.model.batch import Columns
from sitemapng.model.options import OptionError, Settings
from sitemapng.model.problems import SitemapError
from sitemapng.providers.lists.jsonrows import read_json_array, read_json_lines
from sitemapng.providers.lists.plain_text import MAX_LINE_CHARACTERS, read_text
from sitemapng.providers.lists.table_reader import HEADER_ROWS

# The rows of a block are a batch, which should fit the CPU's cache.
_BLOCK_CHARACTERS = 100_000
_BYTES_OF_A_ROW = 60
_JSON_ARRAY = re.compile(r'\[\s*([{"\[\]]|$)')
_MARKUP = re.compile(r"<(?!https?:)")


class ListProvider(Settings, frozen=True, kw_only=True):
    """A file of URLs: text, CSV or JSON, gzipped or not, or an .xlsx workbook."""

    path: Annotated[Path, Meta(description="The file, or - for standard input.")]
    encoding: Annotated[str, Meta(description="The file's text encoding, such as cp1252.")] = (
        "utf-8"
    )
    sheet: Annotated[
        str | None,
        Meta(description="The sheet to read, if several sheets of a workbook have URLs."),
    ] = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise OptionError(
                "encoding", f"cannot be '{self.encoding}': there is no such encoding"
            ) from None

    def entries(self, context: Context) -> Table:
        # A worker has none of our open files, so it cannot follow a link such as /dev/stdin.
        is_own_file = self.path.name != "-" and self.path.is_file() and not self.path.is_symlink()
        size = self.path.stat().st_size if is_own_file else 0
        return Table(self._read(context), forkable_rows=size // _BYTES_OF_A_ROW)

    def _read(self, context: Context) -> Iterator[Columns]:
        """Detect the format from the content: a name can be wrong, and standard input has none."""
        name = "standard input" if self.path.name == "-" else self.path.name
        try:
            with ExitStack() as stack:
                stream = self._open(stack)
                if stream.peek(4).startswith(b"PK\x03\x04"):
                    from sitemapng.providers.lists.workbook import read_workbook

                    whole = stream if stream.seekable() else io.BytesIO(stream.read())
                    yield from read_workbook(whole, name, self.sheet, context.problems)
                else:
                    text = io.TextIOWrapper(stream, self.encoding)
                    stack.callback(text.detach)  # Closing the wrapper would close standard input.
                    yield from _read_blocks(_blocks(text, name), RowReader(name, context.problems))
        except UnicodeError as error:
            raise SitemapError(
                f"{name} is not {self.encoding} text: {getattr(error, 'reason', error)}. "
                "Save it as UTF-8 text, CSV or .xlsx, or set 'encoding' on the provider."
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise SitemapError(f"{name} is a damaged or incomplete gzip file") from None

    def _open(self, stack: ExitStack) -> Any:
        stream: Any
        if self.path.name != "-":
            stream = stack.enter_context(self.path.open("rb"))
        elif sys.stdin is None:
            raise SitemapError("standard input is closed")
        else:
            stream = sys.stdin.buffer
        return gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream


def _blocks(stream: IO[str], name: str) -> Iterator[str]:
    """The text in blocks of whole lines. Only a JSON array can stand on one endless line."""
    is_array = None
    while block := stream.read(_BLOCK_CHARACTERS):
        block += stream.readline(MAX_LINE_CHARACTERS + 1)
        if "\0" in block:
            raise UnicodeError("it holds a NUL character")
        # Files that were joined keep their byte order marks.
        block = block.replace("\ufeff", "")
        if is_array is None:
            is_array = bool(_JSON_ARRAY.match(block.lstrip()))
        if not is_array and len(block) - block.rfind("\n", 0, -1) > MAX_LINE_CHARACTERS + 1:
            raise SitemapError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters")
        yield block


def _read_blocks(blocks: Iterator[str], rows: RowReader) -> Iterator[Columns]:
    start = next(blocks, "")
    top = start.split("\n", HEADER_ROWS + 1)[: HEADER_ROWS + 1]
    blocks = chain([start], blocks)
    first = next((line.strip() for line in top if not is_comment(line)), "")
    if first.startswith("{"):
        return read_json_lines(blocks, rows)
    if _JSON_ARRAY.match(first):
        return read_json_array(blocks, rows)
    if _MARKUP.match(first):
        raise SitemapError(
            f"{rows.source} contains XML or HTML, but a list must be text, CSV, JSON or a "
            "workbook. To read a sitemap, use a provider of type 'sitemap'."
        )
    return read_text(blocks, top, rows)
