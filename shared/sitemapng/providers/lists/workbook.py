"""Lists in an .xlsx workbook."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from sitemapng.fields.cells import is_surely_url, may_be_url
from sitemapng.fields.rows import RowReader, url_column
from sitemapng.model.batch import Columns
from sitemapng.model.problems import MissingExtraError, Problems, SitemapError, suggest
from sitemapng.providers.lists.plain_text import read_lines
from sitemapng.providers.lists.sheet import Sheet
from sitemapng.providers.lists.table_reader import HEADER_ROWS, TableReader, is_header
from sitemapng.storage.batches import batched

MAX_UNPACKED_BYTES = 2 << 30


def read_workbook(
    stream: IO[bytes], name: str, sheet: str | None, problems: Problems
) -> Iterator[Columns]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise MissingExtraError("reading a workbook", "xlsx") from None

    try:
        archive = zipfile.ZipFile(stream)
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise SitemapError(
                f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV."
            )
        # It warns of styles and extensions, which a list does not need.
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(stream, read_only=True, data_only=True)
            chosen = _chosen_sheet(workbook.worksheets, archive, name, sheet)
        with closing(workbook):
            yield from _read_sheet(chosen, RowReader(name, problems))
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise SitemapError(
            f"{name} is not a valid .xlsx workbook. Save it again as .xlsx or as CSV."
        ) from None


def _chosen_sheet(
    sheets: list[Any], archive: zipfile.ZipFile, name: str, wanted: str | None
) -> Sheet:
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.lower() == wanted.lower():
                return Sheet(sheet, archive)
        raise SitemapError(
            f"{name} has no sheet '{wanted}'. {suggest(wanted, (s.title for s in sheets))}"
        )
    visible = [Sheet(sheet, archive) for sheet in sheets if sheet.sheet_state == "visible"]
    tops = [(sheet, list(islice(sheet.rows(), HEADER_ROWS))) for sheet in visible]
    found = [sheet for sheet, top in tops if _header_in(sheet, top) is not None]
    found = found or [
        sheet for sheet, top in tops if any(map(is_surely_url, chain(*_linked(sheet, top))))
    ]
    if len(found) > 1:
        titles = " and ".join(f"'{sheet.title}'" for sheet in found)
        raise SitemapError(
            f"{name} has URLs on the sheets {titles}. Choose one with 'sheet' on the provider."
        )
    if not found:
        raise SitemapError(
            f"{name} has no sheet with a 'url' column in its first {HEADER_ROWS} rows"
        )
    return found[0]


def _read_sheet(sheet: Sheet, rows: RowReader) -> Iterator[Columns]:
    cells = sheet.rows()
    top = list(islice(cells, HEADER_ROWS))
    header = _header_in(sheet, top)
    numbered = batched(enumerate(chain(top, cells), 1))
    if header is None:
        for batch in numbered:
            linked = _linked(sheet, [row for _, row in batch], start := batch[0][0])
            yield read_lines(["\t".join(filter(None, row)) for row in linked], start, rows)
        return
    kept = ([pair for pair in batch if pair[0] > header] for batch in numbered)
    records = (([at for at, _ in batch], [row for _, row in batch]) for batch in kept)
    below = _row_below(_linked(sheet, top), header)
    yield from TableReader(rows, "", sheet.links).read(records, below)


def _header_in(sheet: Sheet, top: list[list[str]]) -> int | None:
    """A title can read "URLs" too, so it gives way to a wider header above the first URL."""
    linked = _linked(sheet, top)
    found, column = None, None
    for at, cells in enumerate(top):
        below = _row_below(linked, at)
        if is_header(cells, below):
            if found is None or sum(map(bool, cells)) > sum(map(bool, top[found])) == 1:
                found, column = at, url_column(cells, below)
        elif column is None:
            if is_surely_url(next(filter(None, cells), "")):
                break
        elif any(map(may_be_url, map(str.strip, linked[at][column : column + 1]))):
            break
    return found


def _row_below(top: list[list[str]], at: int) -> list[str]:
    return next(filter(any, top[at + 1 :]), [])


def _linked(sheet: Sheet, rows: list[list[str]], start: int = 1) -> list[list[str]]:
    """The rows with a link in place of each label, for when no header says which cells count."""
    return [
        [
            sheet.links.get((number, at), text) if text and not is_surely_url(text) else text
            for at, text in enumerate(cells)
        ]
        for number, cells in enumerate(rows, start)
    ]
