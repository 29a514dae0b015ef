"""Entries from the rows of a query."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from numbers import Number
from typing import Annotated, Any

from msgspec import Meta

from sitemapng.contracts import Context, Table
from sitemapng.fields.rows import RowReader
from sitemapng.model.batch import Columns
from sitemapng.model.options import OptionError
from sitemapng.model.problems import SitemapError
from sitemapng.providers.database import DatabaseSettings
from sitemapng.storage.batches import batched

# How MySQL sends a BIT(1).
_BITS = {b"\0": "0", b"\1": "1"}


class SqlProvider(DatabaseSettings, frozen=True, kw_only=True):
    """The rows of a query, on any database that SQLAlchemy knows."""

    query: Annotated[
        str,
        Meta(
            description=(
                "A SELECT query whose columns are named after entry fields, such as url and "
                "lastmod. Only url is required."
            )
        ),
    ]

    def __post_init__(self) -> None:
        if not self.query.strip():
            raise OptionError("query", "is empty")

    def entries(self, context: Context) -> Table:
        return Table(self._read(context))

    def _read(self, context: Context) -> Iterator[Columns]:
        reader = RowReader(f"provider '{context.name}'", context.problems)
        with self.connect(context.config.folder) as database:
            names, rows = database.stream(self.query)
            fields = reader.fields(names)
            if "url" not in fields:
                raise SitemapError(
                    f"the query has no column 'url'. Its columns are: {', '.join(names)}. Name "
                    "the URL column with 'AS url'."
                )
            # These times were converted to the session's zone, whatever `timezone` says.
            in_utc = (
                {fields[at] for at in database.converted_columns} if context.clock.zone else set()
            )
            start = 1
            for batch in batched(rows):
                columns = reader.of_cells(fields, batch, range(start, start + len(batch)))
                for field in filter(None, fields):
                    columns[field] = _plain(columns[field], field, start)
                    if field in in_utc:
                        columns[field] = list(map(_in_utc, columns[field]))
                yield columns
                start += len(batch)


def _plain(values: Sequence[Any], field: str, start: int) -> Sequence[Any]:
    types = set(map(type, values))
    if field == "url" and any(issubclass(kind, Number) for kind in types):
        number, url = next(pair for pair in enumerate(values, start) if isinstance(pair[1], Number))
        raise SitemapError(
            f"row {number}: the url is the number {url}. "
            "On MySQL and MariaDB, join text with concat(), not with || or +."
        )
    if bytes not in types:
        return values
    return [_text(v, field, at) if type(v) is bytes else v for at, v in enumerate(values, start)]


def _text(value: bytes, field: str, number: int) -> str:
    try:
        return _BITS.get(value) or value.decode()
    except UnicodeDecodeError:
        raise SitemapError(f"row {number}: the {field} is binary, not UTF-8 text") from None


def _in_utc(value: object) -> object:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
