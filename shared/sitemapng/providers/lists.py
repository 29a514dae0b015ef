"""Entries from a file of text, CSV or JSON Lines, as people and spreadsheets save them."""

import codecs
import csv
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO, Annotated, Any

from msgspec import Meta, json

from sitemapng.config import Settings
from sitemapng.contracts import Context, Row, Table
from sitemapng.files.run import BATCH_SIZE, batched
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.rows import RowReader, field_for
from sitemapng.model.urls import for_display

MAX_LINE_CHARACTERS = 4_000_000
# A title, a note and empty rows may stand above the header.
_HEADER_LINES = 50
_SEPARATORS = ",;\t|"
_LOOKS_LIKE_URL = re.compile(r"(?:https?://|/|www\.)|[^\s,;]*[/.][^\s,;]*$", re.I)
_SEVERAL_CELLS = re.compile(r"[^\t]\t+[^\t]|[,;|] *\"?\d{4}-\d\d-\d\d(?![\w/.-]*[/a-z])")
# What a URL column holds below its table, or after a broken formula.
_PROSE = re.compile(r"(?i:total|sum|summe)s?:?|[^/]*\s[^/]*|#.*")
_decode_object = json.Decoder(dict[str, Any]).decode


class ListProvider(Settings, frozen=True, kw_only=True):
    """A file of URLs: text, CSV or JSON Lines, gzipped or not."""

    path: Annotated[Path, Meta(description="The file, or - for standard input.")]
    encoding: Annotated[str, Meta(description="Its text encoding, such as cp1252.")] = "utf-8"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"option 'encoding': '{self.encoding}' is not known") from None

    def entries(self, context: Context) -> Table:
        name = "standard input" if self.path.name == "-" else self.path.name
        lines = chain.from_iterable(self._blocks(name))
        return Table(name, read_list(lines, name, RowReader(name, context.problems)))

    def _blocks(self, name: str) -> Iterator[list[str]]:
        try:
            with ExitStack() as stack:
                yield from _blocks_of_lines(self._open(stack), name)
        except UnicodeError:
            raise SitemapError(
                f"{name} is not {self.encoding} text. Save it as UTF-8 text or CSV, "
                "or set 'encoding' on the provider."
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise SitemapError(f"{name} is a damaged or incomplete gzip file") from None

    def _open(self, stack: ExitStack) -> IO[str]:
        stream: Any = sys.stdin.buffer
        if self.path.name != "-":
            stream = stack.enter_context(self.path.open("rb"))
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=stream)
        is_utf8 = codecs.lookup(self.encoding).name == "utf-8"
        return io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else self.encoding)


def read_list(lines: Iterator[str], name: str, rows: RowReader) -> Iterator[Row]:
    """The content tells the format, since a name can be wrong and standard input has none."""
    top = list(islice(lines, _HEADER_LINES))
    everything = chain(top, lines)
    content = [text for line in top if (text := line.strip()) and not text.startswith("#")]
    if content and content[0].startswith(("[", "<")):
        what = "a JSON array" if content[0][0] == "[" else "XML or HTML"
        raise SitemapError(
            f"{name} holds {what}. A list is text, CSV, or JSON Lines with one object on each line."
        )
    if content and content[0].startswith("{"):
        return chain.from_iterable(_read_json_lines(everything, name))
    if header := _find_header(top):
        return _read_table(everything, *header, name, rows)
    return _read_text(everything, name, rows)


def _blocks_of_lines(stream: IO[str], name: str) -> Iterator[list[str]]:
    rest = ""
    while block := stream.read(1 << 16):
        if "\0" in block:
            raise UnicodeError
        *whole, rest = (rest + block).split("\n")
        if len(rest) > MAX_LINE_CHARACTERS:
            raise SitemapError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters")
        yield whole
    yield [rest]


def _read_json_lines(lines: Iterable[str], name: str) -> Iterator[list[dict[str, Any]]]:
    for at, batch in enumerate(batched(lines)):
        try:
            yield list(map(_decode_object, batch))
        except (ValueError, RecursionError):
            numbered = enumerate(batch, at * BATCH_SIZE + 1)
            yield [_read_json_line(line, f"{name}, row {number}") for number, line in numbered]


def _read_json_line(line: str, where: str) -> dict[str, Any]:
    if not line.strip() or line.lstrip().startswith("#"):
        return {}
    try:
        return _decode_object(line)
    except (ValueError, RecursionError) as error:
        raise SitemapError(f"{where}: each line must be one JSON object: {error}") from None


def _find_header(top: list[str]) -> tuple[int, str] | None:
    """The number of the line that names a `url` column, and its separator."""
    for number, line in enumerate(top, 1):
        if len(line) > csv.field_size_limit():
            continue
        splits: dict[str, list[str]] = {sep: next(_cells([line], sep), []) for sep in _SEPARATORS}
        known = {sep: [field_for(cell) for cell in cells] for sep, cells in splits.items()}
        candidates = [separator for separator in _SEPARATORS if "url" in known[separator]]
        if candidates and not any(cell.startswith(("/", "http")) for cell in splits[candidates[0]]):
            return number, max(candidates, key=lambda separator: len(splits[separator]))
        if re.match(r"\"?(https?://|/)", line):
            break
    return None


def _cells(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    rows = (line + "\n" for line in lines)
    return csv.reader(rows, delimiter=separator, skipinitialspace=True, strict=strict)


def _read_table(
    lines: Iterator[str], header_number: int, separator: str, name: str, rows: RowReader
) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = _cells(islice(lines, header_number - 1, None), separator, strict=True)
    header = [cell.strip() for cell in next(reader)]
    fields = rows.fields(header)
    number = header_number
    try:
        for raw in reader:
            first, number = number + 1, header_number - 1 + reader.line_num
            cells = [cell.strip() for cell in raw]
            if not any(cells) or cells == header or cells[0].startswith("# "):
                continue
            if any(cells[len(header) :]):
                raise SitemapError(
                    f"{name}, row {first}: it has more cells than the header. "
                    f"Put a value that holds {separator!r} in double quotes."
                )
            row = {
                field: cell for field, cell in zip(fields, cells, strict=False) if field and cell
            }
            if "url" in row and _PROSE.fullmatch(row["url"]):
                rows.skip(row["url"], first)
            else:
                yield rows.entry(row, first)
    except csv.Error as error:
        raise SitemapError(f"{name}, row {number + 1}: check its double quotes: {error}") from None


def _read_text(lines: Iterable[str], name: str, rows: RowReader) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        text = line.strip().rstrip(",;").strip()
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        if not text or text.startswith("#"):
            continue
        if _SEVERAL_CELLS.search(text) or (name.lower().endswith(".csv") and _has_cells(line)):
            raise SitemapError(
                f"{name}, row {number}: '{for_display(text)}' has several cells, but no header "
                "above it names a 'url' column"
            )
        if _LOOKS_LIKE_URL.match(text):
            yield Entry(text, source=name, row=number)
        else:
            rows.skip(text, number)


def _has_cells(line: str) -> bool:
    return any(sum(map(bool, next(_cells([line.strip()], sep), []))) > 1 for sep in ",;")
