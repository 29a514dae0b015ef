"""Rows of cells below a header, whether they come from CSV or from a workbook."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from urllib.parse import unquote

from sitemapng.fields.cells import COMMENTS, holds_several_cells, is_surely_url, may_be_url
from sitemapng.fields.rows import RowReader, is_later_header, url_column
from sitemapng.model.batch import Columns
from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError

# A title, a note and empty rows may stand above the header.
HEADER_ROWS = 50
# The number of each row in its file, and its cells.
Records = tuple[list[int], list[list[str]]]
# Where a workbook's cells lead, by the row's number and the cell's position.
Links = Mapping[tuple[int, int], str]
SEPARATORS = ",;\t|"
_URL_STARTS = ("/", "https://", "http://")


def is_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    return not any(map(is_surely_url, cells)) and url_column(cells, below) is not None


def refuse_header(name: str, number: int, cells: list[str], below: Sequence[str], at: int) -> None:
    """Read under the first header, the rows of another table would lose their `enabled`."""
    if len(cells) == 1:
        cells = re.split(f"[{SEPARATORS}]", cells[0])
    is_comment = cells[0].startswith(COMMENTS) and not any(cells[1:])
    if not is_comment and is_later_header(cells, below, at):
        raise SitemapError(
            f"{name}, row {number}: '{for_display(', '.join(filter(None, cells)))}' is a header "
            "with other columns than the rows above it. Give each table a file or a sheet of its "
            "own. If it is a URL, start it with / or ./"
        )


class TableReader:
    """Takes the first row as the header. Files that were joined each bring theirs."""

    def __init__(self, rows: RowReader, separator: str, links: Links | None = None) -> None:
        self._rows = rows
        self._separator = separator
        self._links = links or {}
        self._fields: list[str | None] = []
        self._names: set[str] = set()

    def read(self, batches: Iterable[Records], first_row: Sequence[str]) -> Iterator[Columns]:
        """`first_row` shows which column holds the URLs, where no name says so."""
        for numbers, rows in batches:
            while rows:
                if not self._fields or self._is_header_again(rows[0]):
                    self._take_header(rows[0], first_row)
                    numbers, rows = numbers[1:], rows[1:]
                end = self._mend(numbers, rows)
                if kept := list(filter(None, rows[:end])):
                    yield self._columns(list(compress(numbers, rows[:end])), kept)
                numbers, rows = numbers[end:], rows[end:]

    def _take_header(self, cells: list[str], first_row: Sequence[str]) -> None:
        header = [cell.strip() for cell in cells]
        # Under a later header, the row that stood below the first may be in another order.
        below = ["/"] * len(header) if self._fields else first_row
        self._fields, self._names = self._rows.fields(header, below), _names(header)

    def _is_header_again(self, cells: list[str]) -> bool:
        return _names(cells) == self._names

    def _mend(self, numbers: list[int], rows: list[list[str]]) -> int:
        """Make each row whole, or empty if it is none. Return the position of the next header."""
        width, at = len(self._fields), self._fields.index("url")
        odd = [
            row
            for row, cells in enumerate(rows)
            if len(cells) != width
            or not ((url := cells[at]).startswith(_URL_STARTS) or ("/" in url and may_be_url(url)))
            or cells[0].startswith(COMMENTS)
        ]
        # A single cell may be a whole row with another separator, and any cell may be a label.
        for row in odd if width > 1 and not self._links else range(len(rows)):
            if self._is_header_again(rows[row]):
                return row
            cells, number = [cell.strip() for cell in rows[row]], numbers[row]
            if self._links:
                self._follow_links(cells, number)
            if any(cells) and not (at < len(cells) and cells[at].startswith(_URL_STARTS)):
                below = rows[row + 1] if row + 1 < len(rows) else ()
                refuse_header(self._rows.source, number, cells, below, at)
            rows[row] = self._mended(cells, number, at)
        return len(rows)

    def _follow_links(self, cells: list[str], number: int) -> None:
        """Replace labels by their links. Keep a URL as typed: editing a cell keeps its old link."""
        for at, (field, text) in enumerate(zip(self._fields, cells, strict=False)):
            if field in ("url", "images") and text and (link := self._links.get((number, at))):
                if not is_surely_url(text):
                    cells[at] = link
                elif field == "url" and is_surely_url(link) and not _agree(text, link):
                    message = (
                        f"'{for_display(text)}' links to '{for_display(link)}'; the link is ignored"
                    )
                    self._rows.warn("other-link", message, number)

    def _mended(self, cells: list[str], number: int, at: int) -> list[str]:
        if not any(cells):
            return []
        source, width = self._rows.source, len(self._fields)
        url = cells[at] if at < len(cells) else ""
        if cells[0].startswith(COMMENTS):
            if may_be_url(url):
                self._rows.skip(url, number, "Its row starts with a comment character.")
        elif any(cells[width:]) and self._separator:
            raise SitemapError(
                f"{source}, row {number}: it has more cells than the header. "
                f"Put a value that holds {self._separator!r} in double quotes."
            )
        elif len(cells) == 1 and holds_several_cells(url):
            raise several_cells(
                source, number, url, "its separator is not the one that the header uses"
            )
        elif not url or may_be_url(url):
            return (cells + [""] * width)[:width]
        else:
            self._rows.skip(url, number)
        return []

    def _columns(self, numbers: list[int], rows: list[list[str]]) -> Columns:
        columns = self._rows.of_cells(self._fields, rows, numbers)
        for field in filter(None, self._fields):
            columns[field] = list(map(str.strip, columns[field]))
        return columns


def _names(cells: list[str]) -> set[str]:
    return {cell.strip().lower() for cell in cells} - {""}


def _agree(text: str, link: str) -> bool:
    return unquote(link).rstrip("/").endswith(unquote(text).lstrip(".").rstrip("/"))


def several_cells(name: str, number: int, text: str, cause: str) -> SitemapError:
    return SitemapError(
        f"{name}, row {number}: '{for_display(text)}' has several cells, but {cause}. "
        "If it is one URL, encode the separator, such as %2C for a comma."
    )
