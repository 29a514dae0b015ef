"""Turn rows, whatever their column names look like, into columns of entry fields."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, repeat
from typing import Any

from sitemapng.fields.cells import is_surely_url
from sitemapng.fields.exclusions import EXCLUDING_COLUMNS, STATUS_WORDS
from sitemapng.fields.table import FIELDS, ROW_FIELDS
from sitemapng.model.batch import Columns, Same
from sitemapng.model.display import for_display
from sitemapng.model.problems import Problems, SitemapError, nearest

_FIELDS = {"url": "url", "urls": "url", "loc": "url"} | {
    name: field.name for field in FIELDS for name in (field.name.replace("_", ""), *field.aliases)
}
# These name the URL only where no better column does, and URLs stand below them.
_MAYBE_URL = ("address", "page", "pages", "toppages", "pageurl", "landingpage", "link", "permalink")
# Limit the cache, in case every row has different keys.
_MAX_KNOWN = 1_000
_NOT_IN_NAME = re.compile(r"[\W_]")


def field_for(column: object) -> str | None:
    """The entry field that a column's name means: `Last Modified` is `lastmod`."""
    return _FIELDS.get(_squeezed(column))


def url_column(header: Sequence[object], below: Sequence[object] = ()) -> int | None:
    """The position of the URLs in a table, given its header and one of its rows."""
    names = list(map(_squeezed, header))
    sure = (at for at, name in enumerate(names) if _FIELDS.get(name) == "url")
    likely = (
        at
        for at, (name, cell) in enumerate(zip(names, below, strict=False))
        if name in _MAYBE_URL and is_surely_url(str(cell).strip())
    )
    return next(chain(sure, likely), None)


def is_later_header(cells: Sequence[str], below: Sequence[str], urls_at: int) -> bool:
    """Whether a row within a table names columns. A lone `link` can be a URL or a note."""
    if any(map(is_surely_url, cells)):
        return False
    names = list(map(_squeezed, cells))
    known = {
        name for name in names if name in _FIELDS or name in EXCLUDING_COLUMNS or name in _MAYBE_URL
    } - STATUS_WORDS
    for at, name in enumerate(names):
        if (is_sure := _FIELDS.get(name) == "url") or name in _MAYBE_URL:
            heads_urls = at < len(below) and is_surely_url(below[at].strip())
            if len(known) > 1 or (is_sure if at == urls_at else heads_urls):
                return True
    return False


class RowReader:
    """Makes columns of one source's rows. Their values are checked later, by the pipeline."""

    def __init__(self, source: str, problems: Problems) -> None:
        self.source = source
        self._problems = problems
        self._ignored: set[object] = set()
        self._known: dict[tuple[object, ...], list[str | None]] = {}

    def fields(self, header: Sequence[object], below: Sequence[object] = ()) -> list[str | None]:
        """The field for each column of a header, or None for a column that is ignored."""
        fields = [field_for(name) or EXCLUDING_COLUMNS.get(_squeezed(name)) for name in header]
        if (at := url_column(header, below)) is not None:
            fields[at] = "url"
        for field in filter(None, fields):
            if fields.count(field) > 1:
                both = " and ".join(
                    f"'{name}'" for name, own in zip(header, fields, strict=True) if own == field
                )
                raise SitemapError(f"{self.source}: the columns {both} both mean '{field}'")
        # A crawler's export has dozens of other columns, and nobody has mistyped them.
        if "status_code" not in fields and "indexable" not in fields:
            for name, own in zip(header, fields, strict=True):
                if own is None and str(name).strip() and name not in self._ignored:
                    self._tell_of_ignored(name)
        return fields

    def of_cells(
        self, fields: Sequence[str | None], rows: Iterable[Sequence[Any]], numbers: Sequence[int]
    ) -> Columns:
        """Rows that each have a cell for every one of `fields`."""
        cells = zip(fields, zip(*rows, strict=True), strict=False)
        return self._whole({field: column for field, column in cells if field}, numbers)

    def of_dicts(self, rows: Sequence[dict[Any, Any]], numbers: Sequence[int]) -> Columns:
        """Each row can have other names, even for one field."""
        kinds = rows[:1]
        if len(set().union(*rows)) > min(map(len, rows), default=0):
            kinds = list(dict(zip(map(tuple, rows), rows, strict=True)).values())

        @cache
        def first(name: object) -> object:
            return next((row[name] for row in rows if row.get(name) is not None), None)

        names = {
            name: field
            for row in kinds
            for name, field in zip(row, self._fields_of(tuple(row), first), strict=True)
            if field
        }
        columns: Columns = {}
        for name, field in names.items():
            column = list(map(dict.get, rows, repeat(name)))
            if field in columns:
                column = [
                    new if old is None else old
                    for old, new in zip(columns[field], column, strict=True)
                ]
            columns[field] = column
        return self._whole(columns, numbers)

    def skip(
        self, text: str, number: int, advice: str = "If it is a URL, start it with / or ./"
    ) -> None:
        """A title or a total, taken as a relative URL, would be a dead one."""
        self.warn("not-a-url", f"'{for_display(text)}' is skipped. {advice}", number)

    def warn(self, code: str, message: str, number: int) -> None:
        self._problems.warn(code, message, f"{self.source}, row {number}")

    def _fields_of(
        self, names: tuple[object, ...], first: Callable[[object], object]
    ) -> list[str | None]:
        """As in a table, the first values decide what a name means, for all later rows too."""
        if (fields := self._known.get(names)) is None:
            fields = self.fields(names, list(map(first, names)))
            if "url" in fields and len(self._known) < _MAX_KNOWN:
                self._known[names] = fields
        return fields

    def _whole(self, columns: Columns, numbers: Sequence[int]) -> Columns:
        count = len(numbers)
        return {
            "url": [None] * count,
            "source": Same(self.source, count),
            "row": numbers,
            **columns,
        }

    def _tell_of_ignored(self, column: object) -> None:
        self._ignored.add(column)
        message = (
            f"the column '{for_display(column)}' is not one that sitemapng knows, so it is ignored."
        )
        if _squeezed(column) not in _MAYBE_URL and (match := nearest(column, ROW_FIELDS)):
            self._problems.warn("unknown-column", f"{message} Did you mean '{match}'?", self.source)
        else:
            self._problems.info("unknown-column", message, self.source)


def _squeezed(name: object) -> str:
    return _NOT_IN_NAME.sub("", str(name)).lower()
