"""Entries as columns. Work on a column stays in C, and fields that no row has cost nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, repeat
from operator import attrgetter, is_not, itemgetter
from typing import Any, Self

from msgspec.structs import asdict, astuple

from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason

# Each field of an entry, in order, with its default.
BLANK_FIELDS = asdict(Entry(""))
# The values of each field that some rows have. `url` is always among them.
Columns = dict[str, Sequence[Any]]


class Same(Sequence[Any]):
    """A column with one value for every row."""

    def __init__(self, value: object, length: int) -> None:
        self.value = value
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return repeat(self.value, self._length)

    def __getitem__(self, row: Any) -> Any:
        return self.value


class Batch:
    """Some entries, as the columns of their fields."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        return cls.of_values(list(map(astuple, entries)))

    @classmethod
    def of_fields(cls, entries: Sequence[Entry], names: Iterable[str]) -> Self:
        """From entries whose other fields are blank."""
        return cls._of_used({name: list(map(attrgetter(name), entries)) for name in names}.items())

    @classmethod
    def of_values(cls, rows: Sequence[tuple[Any, ...]]) -> Self:
        """From all fields of each entry."""
        return cls._of_used(zip(BLANK_FIELDS, zip(*rows, strict=True), strict=False))

    @classmethod
    def _of_used(cls, columns: Iterable[tuple[str, Sequence[Any]]]) -> Self:
        used = {n: own for n, own in columns if n == "url" or own.count(BLANK_FIELDS[n]) < len(own)}
        return cls({"url": (), **used})

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        if len(batches) == 1:
            return batches[0]
        columns: Columns = {"url": ()}
        for name in dict.fromkeys(name for batch in batches for name in batch.columns):
            first, *others = own = [batch[name] for batch in batches]
            if all(isinstance(one, Same) and one[0] == first[0] for one in own):
                columns[name] = Same(first[0], sum(map(len, own)))
            else:
                columns[name] = list(chain(first, *others))
        return cls(columns)

    def __len__(self) -> int:
        return len(self.columns["url"])

    def __getitem__(self, name: str) -> Sequence[Any]:
        return self.columns.get(name) or Same(BLANK_FIELDS[name], len(self))

    def has(self, name: str) -> bool:
        return name in self.columns

    def entries(self) -> list[Entry]:
        names = list(BLANK_FIELDS)
        last = max(map(names.index, self.columns))
        return list(
            map(Entry, *(self.columns.get(n, repeat(BLANK_FIELDS[n])) for n in names[: last + 1]))
        )

    def entry(self, row: int) -> Entry:
        return Entry(**{name: column[row] for name, column in self.columns.items()})

    def take(self, rows: Sequence[int]) -> "Batch":
        return Batch(picked(self.columns, rows))

    def sorted_by(self, *names: str) -> "Batch":
        rows = list(range(len(self)))
        for name in reversed(names):
            rows.sort(key=list(self[name]).__getitem__)
        return self.take(rows)

    def mapped(self, name: str, function: Callable[[Any], object]) -> Sequence[Any]:
        column = self[name]
        if isinstance(column, Same):
            return Same(function(column.value), len(column))
        return list(map(function, column))

    def has_value(self, name: str) -> Sequence[bool]:
        """Whether each row has one."""
        column = self[name]
        if not isinstance(column, Same) and all(column):
            return Same(True, len(column))
        return self.mapped(name, partial(is_not, None))

    def fill(self, name: str, default: object) -> None:
        """Give a field a value in the rows where it has none."""
        self.columns[name] = self.mapped(name, lambda own: own or default)

    def writable(self, name: str) -> list[Any]:
        if not isinstance(column := self[name], list):
            column = self.columns[name] = list(column)
        return column

    def leave_out(self, row: int, reason: Reason, detail: str | None = None) -> None:
        if reason.replaces((reasons := self.writable("reason"))[row]):
            reasons[row], self.writable("detail")[row] = reason, detail


def picked(columns: Columns, rows: Sequence[int]) -> Columns:
    # With one row, itemgetter would not give a tuple.
    pick = itemgetter(*rows) if len(rows) > 1 else lambda own: [own[row] for row in rows]
    return {
        name: Same(own.value, len(rows)) if isinstance(own, Same) else pick(own)
        for name, own in columns.items()
    }


def combined(columns: Sequence[Sequence[Any]], function: Callable[[Any], object]) -> Sequence[Any]:
    """The function of each row's values. Rows with the same values share one call."""
    varying = [column for column in columns if not isinstance(column, Same)]

    @cache
    def result(*values: object) -> object:
        given = iter(values)
        return function(tuple(c.value if isinstance(c, Same) else next(given) for c in columns))

    if varying:
        return list(map(result, *varying))
    return Same(result(), len(columns[0])) if columns[0] else ()
