"""Read a column of values at once, and find the rows of the bad ones only when there are any."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import lru_cache, partial
from typing import Any

from sitemapng.model.dates import AmbiguousDateError
from sitemapng.model.values import PLACEHOLDERS

# Reads all of a column's values, or raises for the first bad one.
ColumnReader = Callable[[Sequence[Any]], list[Any]]
# Given the row, the value and the error, returns what takes the value's place, if not the default.
OnError = Callable[[int, Any, Exception], Any]

NO_VALUE = PLACEHOLDERS | {"", "0000-00-00", "0000-00-00 00:00:00"}
# In a column that can keep a row out, a failed lookup is not an empty cell.
NO_WISH = NO_VALUE - {"#N/A"}
_NEVER_BLANK = {int, bool, date, datetime}
_PIECES = 16


def each(reader: Callable[[Any], Any]) -> ColumnReader:
    return lambda values: list(map(reader, values))


def each_distinct(reader: Callable[[Any], Any]) -> ColumnReader:
    """For a column that repeats a few values."""
    remembered = lru_cache(maxsize=1 << 12, typed=True)(reader)

    def read(values: Sequence[Any]) -> list[Any]:
        try:
            return list(map(remembered, values))
        except TypeError:  # A list cannot be remembered.
            return list(map(reader, values))

    return read


def filled_rows(values: Sequence[Any], blanks: frozenset[str] = NO_VALUE) -> Sequence[int]:
    """The positions of the cells that are not empty, however an export spells that."""
    if set(map(type, values)) <= _NEVER_BLANK | {str} and blanks.isdisjoint(values):
        return range(len(values))
    return [
        row
        for row, value in enumerate(values)
        if value is not None
        and (
            value not in blanks
            if type(value) is str
            else not isinstance(value, float) or value == value
        )
    ]


def read_column(
    values: Sequence[Any],
    reader: ColumnReader,
    on_error: OnError,
    default: object = None,
    blanks: frozenset[str] = NO_VALUE,
) -> list[Any]:
    """The clean value for each row. An empty cell gives `default`."""
    rows = filled_rows(values, blanks)

    def substitute(row: int, value: Any, error: Exception) -> Any:
        return default if (other := on_error(row, value, error)) is None else other

    read = partial(_read, reader=reader, on_error=substitute)
    if len(rows) == len(values):
        return read(rows, values)
    column = [default] * len(values)
    for row, value in zip(rows, read(rows, [values[row] for row in rows]), strict=True):
        column[row] = value
    return column


def _read(
    rows: Sequence[int], values: Sequence[Any], reader: ColumnReader, on_error: OnError
) -> list[Any]:
    try:
        return reader(values) if values else []
    except (ValueError, AmbiguousDateError) as error:
        if len(values) == 1:
            return [on_error(rows[0], values[0], error)]
    size = max(1, len(values) // _PIECES)
    return [
        value
        for start in range(0, len(values), size)
        for value in _read(
            rows[start : start + size], values[start : start + size], reader, on_error
        )
    ]
