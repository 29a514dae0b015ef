"""Lists in plain text: CSV with any separator, or one URL on each line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from sitemapng.fields.cells import holds_several_cells, is_comment, is_surely_url, may_be_url
from sitemapng.fields.rows import RowReader
from sitemapng.model.batch import Columns
from sitemapng.model.problems import SitemapError
from sitemapng.providers.lists.table_reader import (
    HEADER_ROWS,
    SEPARATORS,
    Records,
    TableReader,
    is_header,
    refuse_header,
    several_cells,
)

MAX_LINE_CHARACTERS = 4_000_000
_MAX_HEADER_CHARACTERS = 200_000
_NOTHING_BUT_A_URL = re.compile(r"(?:https?:/)?/[^\s,;|]*")


def read_text(blocks: Iterable[str], top: list[str], rows: RowReader) -> Iterator[Columns]:
    """`blocks` are whole lines, and `top` the first of those lines."""
    if header := _find_header(top, is_csv=_is_csv(rows.source)):
        number, separator = header
        records = _records(blocks, number, separator, rows.source)
        return TableReader(rows, separator).read(records, _row_below(top, number, separator))
    return (read_lines(lines, start, rows) for start, lines in _numbered_lines(blocks))


def _numbered_lines(blocks: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The lines of each block, with the number of the first."""
    start = 1
    for block in blocks:
        yield start, (lines := block.removesuffix("\n").split("\n"))
        start += len(lines)


def read_lines(lines: list[str], start: int, rows: RowReader) -> Columns:
    found = {
        number: url
        for number, line in enumerate(lines, start)
        if (url := line if _NOTHING_BUT_A_URL.fullmatch(line) else _url_in(line, number, rows))
    }
    return rows.of_cells(["url"], zip(found.values()), list(found))


def _url_in(line: str, number: int, rows: RowReader) -> str | None:
    if is_comment(line):
        return None
    text = line.strip().partition(" #")[0].rstrip(",; \t")
    if len(text) > 1 and text[0] + text[-1] in ('""', "''", "<>"):
        text = text[1:-1].replace('""', '"')
    if holds_several_cells(text) or (_is_csv(rows.source) and _has_cells(line)):
        raise several_cells(rows.source, number, text, "no header above it names a 'url' column")
    # With no header to vouch for it, a bare word is a heading.
    if may_be_url(text) and ("/" in text or "." in text):
        return text
    if any(separator in text for separator in SEPARATORS):
        refuse_header(rows.source, number, [text], (), 0)
    rows.skip(text, number)
    return None


def _is_csv(name: str) -> bool:
    return name.lower().endswith((".csv", ".csv.gz"))


def _has_cells(line: str) -> bool:
    return any(sum(map(bool, _cells(line.strip(), separator))) > 1 for separator in ",;")


def _find_header(top: list[str], *, is_csv: bool) -> tuple[int, str] | None:
    """The number of the line that names a column of URLs, and its separator."""
    found, most = None, 0
    for number, line in enumerate(top[:HEADER_ROWS], 1):
        if len(line) > _MAX_HEADER_CHARACTERS or not line.strip(SEPARATORS + " "):
            continue
        splits = {sep: _cells(line, sep) for sep in SEPARATORS}
        widths = {
            sep: sum(map(bool, cells))
            for sep, cells in splits.items()
            if is_header(cells, _row_below(top, number, sep))
        }
        width = max(widths.values(), default=0)
        if is_comment(line) and width < 2:
            continue
        # A title can read "URLs" too, so a wider header right below it wins.
        if width > most and most < 2:
            separator = max(widths, key=lambda sep: len(splits[sep]))
            is_text = len(splits[separator]) == 1 and not is_csv
            found, most = (number, "\t" if is_text else separator), width
        elif found or is_surely_url(line.lstrip('"')):
            break
    return found


def _row_below(top: list[str], number: int, separator: str) -> list[str]:
    below = (line for line in top[number:] if line.strip(SEPARATORS + " "))
    return _cells(next(below, "")[:_MAX_HEADER_CHARACTERS], separator)


def _cells(line: str, separator: str) -> list[str]:
    return next(_reader([line], separator), [])


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS + 1))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(blocks: Iterable[str], start: int, separator: str, name: str) -> Iterator[Records]:
    """The rows from line `start`, about a block at a time."""
    opened: list[None] = []

    def lines_of(block: str) -> io.StringIO:
        opened.append(None)
        return io.StringIO(block)

    lines = islice(chain.from_iterable(map(lines_of, blocks)), start - 1, None)
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = _reader(lines, separator, strict=True)
    numbers, rows = [start], []
    try:
        for cells in reader:
            rows.append(cells)
            numbers.append(start + reader.line_num)
            if opened:
                opened.clear()
                yield numbers[:-1], rows
                numbers, rows = numbers[-1:], []
    except csv.Error as error:
        raise SitemapError(f"{name}, row {numbers[-1]}: check its double quotes: {error}") from None
    yield numbers[:-1], rows
