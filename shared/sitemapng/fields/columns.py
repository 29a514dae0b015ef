"""Clean a column of values at once, and find the rows of the bad ones only when there are any."""

from collections.abc import Callable, Container, Sequence
from datetime import date, datetime
from functools import partial
from operator import itemgetter
from typing import Any

from sitemapng.model.batch import Batch
from sitemapng.model.dates import AmbiguousDateError, Clock
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import EMPTY_CELLS, is_empty, with_value

# Reads all of a column's values, or raises for the first bad one.
ColumnReader = Callable[[Sequence[Any]], list[Any]]
# The same, given the row of each value too.
ItemReader = Callable[[Sequence[Any], Sequence[int]], list[Any]]
# Given the row, the value and the error, returns what takes the value's place, if not the default.
OnError = Callable[[int, Any, Exception], Any]
# Given the batch's cleaning, a field's name and its values, returns the clean column.
Cleaner = Callable[["Cleaning", str, Sequence[Any]], Sequence[Any]]

# A cell of any other type may be None or NaN.
_PLAIN_TYPES = {str, int, bool, date, datetime}
_PIECES = 16


class Cleaning:
    """One batch while it is cleaned, with its warnings and the rows whose dates must wait."""

    def __init__(self, batch: Batch, base: BaseUrl, clock: Clock, read_dates: ColumnReader) -> None:
        self.batch, self.base, self.clock, self.read_dates = batch, base, clock, read_dates
        self.undecided: set[int] = set()
        self._warnings: list[tuple[int, str, str]] = []

    def column(
        self,
        name: str,
        values: Sequence[Any],
        reader: ColumnReader,
        default: object = None,
        empty: frozenset[str] = EMPTY_CELLS,
        on_error: OnError | None = None,
    ) -> list[Any]:
        """The clean value for each row. An empty or a bad cell gives `default`."""
        rows, report = filled_rows(values, empty), on_error or partial(self.unusable, name)

        def substitute(row: int, value: Any, error: Exception) -> Any:
            return default if (other := report(row, value, error)) is None else other

        if len(rows) == len(values):
            return _read(rows, values, reader, substitute)
        column, filled = [default] * len(values), [values[row] for row in rows]
        for row, value in zip(rows, _read(rows, filled, reader, substitute), strict=True):
            column[row] = value
        return column

    def items(
        self, name: str, rows: Sequence[int], values: Sequence[Any], reader: ItemReader
    ) -> list[Any]:
        """As `column`, for values whose meaning depends on their row. A row can have several."""

        def read(own: Sequence[int]) -> list[Any]:
            return reader([values[at] for at in own], [rows[at] for at in own])

        def report(at: int, _: object, error: Exception) -> None:
            self.unusable(name, rows[at], values[at], error)

        filled = filled_rows(values)
        clean = dict(zip(filled, _read(filled, filled, read, report), strict=True))
        return list(map(clean.get, range(len(values))))

    def unusable(self, name: str, row: int, value: object, error: Exception) -> None:
        if not isinstance(error, AmbiguousDateError):
            if not is_empty(value):
                self.warn(row, f"bad-{name}", f"{name} {with_value(error, value)}; it is ignored")
        elif error.may_settle:
            self.undecided.add(row)
        else:
            entry = self.batch.entry(row)
            option = ', or set date_order = "dmy", "mdy" or "ymd" on the provider' * bool(entry.row)
            raise SitemapError(f"{entry.origin}: {error}. Write it like 2024-05-01{option}.")

    def unclear(self, name: str, row: int, value: object, error: Exception) -> None:
        self.warn(row, f"bad-{name}", f"{name} {with_value(error, value)}, so the page is left out")

    def warn(self, row: int, code: str, message: str) -> None:
        self._warnings.append((row, code, message))

    def report(self, problems: Problems, dropped: Container[int]) -> None:
        """A dropped row gets no warning but the one about its URL."""
        for row, code, message in sorted(self._warnings, key=itemgetter(0)):
            if row not in dropped or code == "bad-url":
                problems.warn(code, message, self.batch.entry(row).origin)


def each(reader: Callable[[Any], Any], empty: frozenset[str] = EMPTY_CELLS) -> Cleaner:
    """The cleaner that gives each value to `reader`, which raises ValueError for a bad one."""
    return lambda cleaning, name, values: cleaning.column(
        name, values, partial(read_each, reader), empty=empty
    )


def read_each(reader: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    """Many columns repeat a few values, so each is read once."""
    if len(types := set(map(type, values))) > 1 or not types <= {float, *_PLAIN_TYPES}:
        return list(map(reader, values))
    clean = {value: reader(value) for value in dict.fromkeys(values)}
    return list(map(clean.__getitem__, values))


def filled_rows(values: Sequence[Any], empty: frozenset[str] = EMPTY_CELLS) -> Sequence[int]:
    """The positions of the cells that are not empty, however an export spells that."""
    if set(map(type, values)) <= _PLAIN_TYPES and empty.isdisjoint(values):
        return range(len(values))
    return [
        row
        for row, value in enumerate(values)
        if value is not None
        and (
            value not in empty
            if type(value) is str
            else not isinstance(value, float) or value == value
        )
    ]


def _read(
    rows: Sequence[int], values: Sequence[Any], reader: ColumnReader, on_error: OnError
) -> list[Any]:
    try:
        return reader(values) if values else []
    except (ValueError, AmbiguousDateError) as error:
        if len(values) == 1:
            return [on_error(rows[0], values[0], error)]
    size = max(1, len(values) // _PIECES)
    pieces = (slice(start, start + size) for start in range(0, len(values), size))
    return [value for at in pieces for value in _read(rows[at], values[at], reader, on_error)]
