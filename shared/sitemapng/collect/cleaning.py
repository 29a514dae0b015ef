"""Make clean entries of a provider's rows, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import astuple

from sitemapng.config import ProviderOptions
from sitemapng.contracts import Context, Row, Table
from sitemapng.fields.columns import Cleaning
from sitemapng.fields.exclusions import UnknownStatuses, apply_exclusions
from sitemapng.fields.rows import RowReader
from sitemapng.fields.table import FIELDS
from sitemapng.model.batch import BLANK_FIELDS, Batch, Columns, picked
from sitemapng.model.dates import DateReader, are_w3c, parse_date
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import UrlError
from sitemapng.model.values import clean_section
from sitemapng.storage.batches import lazy_batches

_MAX_UNDECIDED = 100_000


def clean_rows(
    rows: Iterable[Row] | Table, context: Context, options: ProviderOptions, label: str
) -> Iterator[Batch]:
    """Clean the rows of one provider, or what one transform returns."""
    if isinstance(rows, Table) and rows.is_clean:
        yield from map(Batch, rows.batches)
        return
    cleaner = _RowCleaner(context, options)
    # 01/02/2024 waits here for a row such as 13/02/2024 to settle the order.
    waiting: list[Columns] = []
    count = 0

    def last_chance() -> Iterator[Batch]:
        cleaner.table_dates.stop_waiting()
        while waiting:
            yield from cleaner.clean(waiting.pop(0))[0]

    batches = (
        rows.batches
        if isinstance(rows, Table)
        else _columns(rows, RowReader(label, context.problems))
    )
    for columns in batches:
        cleaned, undecided = cleaner.clean(columns)
        yield from cleaned
        if undecided:
            waiting.append(picked(columns, undecided))
            if (count := count + len(undecided)) > _MAX_UNDECIDED:
                yield from last_chance()
    yield from last_chance()
    cleaner.unknown_statuses.report(context.problems, label)


class _RowCleaner:
    """Gives each value of one source's rows its clean form. A bad value is a warning."""

    def __init__(self, context: Context, options: ProviderOptions) -> None:
        self.table_dates = DateReader(context.clock)
        self.unknown_statuses = UnknownStatuses()
        self._context = context
        section = options.section and clean_section(options.section)
        self._defaults = {"provider": context.name, "group": section}

    def clean(self, given: Columns) -> tuple[list[Batch], list[int]]:
        """The entries, and the rows that wait for others to show the order of their dates."""
        context, batch = self._context, Batch({k: v for k, v in given.items() if k in BLANK_FIELDS})
        # Rows of one table share an order. Pages by many authors do not.
        read_dates = self.table_dates.read if "row" in given else self._page_dates
        cleaning = Cleaning(batch, context.base, context.clock, read_dates)
        unusable = _clean_urls(cleaning, given["url"])
        for field in FIELDS:
            if values := given.get(field.name):
                batch.columns[field.name] = field.clean(cleaning, field.label or field.name, values)
        for name, default in self._defaults.items():
            batch.fill(name, default)
        apply_exclusions(cleaning, given | batch.columns, self.unknown_statuses)
        invalid = [
            _unlistable(cleaning, row, given["url"][row], error) for row, error in unusable.items()
        ]
        dropped = cleaning.undecided | unusable.keys()
        cleaning.report(context.problems, dropped)
        if dropped:
            batch = batch.take([row for row in range(len(batch)) if row not in dropped])
        cleaned = [each for each in (batch, Batch.of(invalid)) if each]
        return cleaned, sorted(cleaning.undecided - unusable.keys())

    def _page_dates(self, dates: Sequence[Any]) -> list[str]:
        if are_w3c(dates):
            # A subclass of str, as Django and NumPy have them, could not be stored.
            return list(map(str.__str__, dates))
        return [parse_date(date, self._context.clock) for date in dates]


def _clean_urls(cleaning: Cleaning, given: Sequence[Any]) -> dict[int, UrlError]:
    """Return the rows whose URL cannot be listed."""
    urls = cleaning.base.resolve_all(given)
    has_errors = UrlError in set(map(type, urls))
    unusable = {at: e for at, e in enumerate(urls) if isinstance(e, UrlError)} if has_errors else {}
    for row in unusable:
        urls[row] = ""
    cleaning.batch.columns["url"] = urls
    # No rule can tell the anchor in `/faq#top` from the slug in `/c#-book`.
    for row in [row for row, url in enumerate(given) if urls[row] and "#" in url]:
        message = (
            f"'{for_display(given[row])}' is cut at its #, and read as {urls[row]}. If the # is "
            "part of the page's name, write it as %23. Otherwise, remove the anchor."
        )
        cleaning.warn(row, "fragment", message)
    return unusable


def _unlistable(cleaning: Cleaning, row: int, url: object, error: UrlError) -> Entry:
    entry = cleaning.batch.entry(row)
    shown = for_display("" if url is None else url)
    if entry.reason is None:
        cleaning.warn(row, "bad-url", f"the URL '{shown}' cannot be listed: {error}")
    invalid = Entry(shown, provider=entry.provider, source=entry.source, row=entry.row)
    invalid.leave_out(Reason.INVALID, str(error))
    return invalid


def _columns(rows: Iterable[Row], reader: RowReader) -> Iterator[Columns]:
    start = 1
    for batch in lazy_batches(rows):
        # Copied as they come, since a provider may reuse its objects.
        copies = [
            astuple(row)
            if isinstance(row, Entry)
            else row.copy()
            if type(row) is dict
            else _as_dict(row, number)
            for number, row in enumerate(batch, start)
        ]
        if entries := [row for row in copies if type(row) is tuple]:
            yield _of_entries(entries)
        if numbered := {
            at: row for at, row in enumerate(copies, start) if row and type(row) is dict
        }:
            yield reader.of_dicts(list(numbered.values()), list(numbered))
        start += len(copies)


def _as_dict(row: object, number: int) -> dict[Any, Any]:
    if isinstance(row, str):
        return {"url": row}
    if isinstance(row, Mapping):
        return dict(row)
    raise SitemapError(f"row {number} is of type {type(row).__name__}, not an entry or dict")


def _of_entries(entries: list[tuple[Any, ...]]) -> Columns:
    columns = Batch.of_values(entries).columns
    # A file's name need not be UTF-8, but all that is stored must be.
    if not "".join(filter(None, columns.get("source", ()))).isascii():
        columns["source"] = [
            text and text.encode(errors="replace").decode() for text in columns["source"]
        ]
    return columns
