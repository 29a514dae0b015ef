"""Give every value its one clean form, a column at a time. A bad one is a warning."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sitemapng.collect.columns import (
    NO_VALUE,
    NO_WISH,
    ColumnReader,
    each,
    each_distinct,
    read_column,
)
from sitemapng.collect.media import clean_media
from sitemapng.collect.remarks import Remarks, is_blank
from sitemapng.collect.verdicts import apply_verdicts
from sitemapng.config import ProviderOptions
from sitemapng.contracts import Context
from sitemapng.model import extensions, values
from sitemapng.model.batch import BLANK_FIELDS, Batch, Columns, Same
from sitemapng.model.dates import DateReader, are_w3c, parse_date
from sitemapng.model.entry import Entry
from sitemapng.model.languages import clean_language
from sitemapng.model.reasons import Reason
from sitemapng.model.showing import for_display
from sitemapng.model.urls import UrlError

_READERS: dict[str, ColumnReader] = {
    "enabled": each_distinct(values.clean_bool),
    "group": each_distinct(values.clean_section),
    "lang": each_distinct(clean_language),
    "id": values.clean_ids,
    "changefreq": each_distinct(values.clean_changefreq),
    "priority": each_distinct(values.clean_priority),
    "title": each(values.clean_text),
    "filename": each(values.clean_text),
    "content_type": each_distinct(values.clean_text),
    "robots": each_distinct(values.clean_robots),
    "size": each(values.clean_count),
    "content_hash": each(values.clean_text),
}
# A page can well be titled NULL or NaN.
_BLANKS = {"title": frozenset({"", "#N/A"}), "enabled": NO_WISH, "robots": NO_WISH}
_FURTHEST_ZONE = timedelta(hours=14)


class FieldCleaner:
    """Cleans the rows of one source."""

    def __init__(self, context: Context, options: ProviderOptions) -> None:
        self.table_dates = DateReader(context.clock)
        self._context = context
        section = options.section and values.clean_section(options.section)
        self._defaults = BLANK_FIELDS | {"provider": context.name, "group": section}

    def clean(self, given: Columns) -> tuple[list[Batch], list[int]]:
        """The entries, and the rows that wait for others to show the order of their dates."""
        count = len(given["url"])
        own = {name: Same(self._defaults[name], count) for name in ("provider", "group")}
        batch = Batch(own | {name: given[name] for name in given if name in BLANK_FIELDS})
        remarks = Remarks(batch)
        unusable = self._clean_urls(batch)
        _warn_of_fragments(given["url"], batch, remarks)
        self._clean_fields(batch, given, remarks)
        apply_verdicts(batch, given | batch.columns, remarks)
        invalid = [
            _unlistable(batch, row, given["url"][row], error, remarks)
            for row, error in unusable.items()
        ]
        dropped = remarks.undecided | unusable.keys()
        remarks.report(self._context.problems, dropped)
        if dropped:
            batch = batch.take([row for row in range(count) if row not in dropped])
        cleaned = [each for each in (batch, Batch.of(invalid)) if each]
        return cleaned, sorted(remarks.undecided - unusable.keys())

    def _clean_urls(self, batch: Batch) -> dict[int, UrlError]:
        urls = batch.columns["url"] = self._context.base.resolve_all(batch["url"])
        if UrlError not in set(map(type, urls)):
            return {}
        batch.columns["url"] = [url if isinstance(url, str) else "" for url in urls]
        return {row: url for row, url in enumerate(urls) if isinstance(url, UrlError)}

    def _clean_fields(self, batch: Batch, given: Columns, remarks: Remarks) -> None:
        # Rows of one table share an order. Pages by many authors do not.
        read_dates = self.table_dates.read if "row" in given else self._page_dates
        readers: dict[str, ColumnReader] = _READERS | {
            "lastmod": partial(self._past_dates, read_dates),
            "added": partial(self._past_dates, read_dates),
            "alternates": partial(extensions.clean_alternates, base=self._context.base),
        }
        for field in filter(given.__contains__, readers):
            blanks = _BLANKS.get(field, NO_VALUE)
            on_error = partial(_bad_value, batch, remarks, field)
            batch.columns[field] = read_column(
                given[field], readers[field], on_error, self._defaults[field], blanks
            )
        if "provider" in given:
            batch.columns["provider"] = [name or self._context.name for name in given["provider"]]
        clean_media(batch, lambda value: read_dates([value])[0], remarks)

    def _page_dates(self, dates: Sequence[Any]) -> list[str]:
        if are_w3c(dates):
            # A subclass of str, as Django and NumPy have them, could not be stored.
            return list(map(str.__str__, dates))
        return [parse_date(date, self._context.clock) for date in dates]

    def _past_dates(self, read_dates: ColumnReader, given: Sequence[Any]) -> list[str]:
        clock, dates = self._context.clock, read_dates(given)
        if max(dates) > clock.stamp and (date := next(filter(clock.is_future, dates), None)):
            is_near = (
                len(date) > 10
                and datetime.fromisoformat(date) - datetime.fromisoformat(clock.stamp)
                <= _FURTHEST_ZONE
            )
            hint = " (if it is a local time, set 'timezone' on the provider)"
            raise ValueError("is in the future" + hint * (is_near and clock.zone is None))
        return dates


def _warn_of_fragments(given: Sequence[Any], batch: Batch, remarks: Remarks) -> None:
    """No rule can tell the anchor in `/faq#top` from the slug in `/c#-book`."""
    with suppress(TypeError):  # A URL that is no text has its own warning.
        if "#" not in "".join(given):
            return
    for row, url in enumerate(given):
        if isinstance(url, str) and "#" in url:
            message = (
                f"'{for_display(url)}' is cut at its #, and read as {batch['url'][row]}. If the # "
                "is part of the page's name, write it as %23. Otherwise, remove the anchor."
            )
            remarks.warn(row, "fragment", message)


def _bad_value(
    batch: Batch, remarks: Remarks, field: str, row: int, value: object, error: Exception
) -> bool | None:
    if is_blank(value) and not str(value).strip().startswith("#"):
        return None
    if field == "enabled":
        remarks.unclear(field, row, value, error)
        return False
    if field == "id" and batch["lang"][row]:
        batch.writable("family")[row] = values.clean_text(str(value))
    else:
        remarks.unusable("section" if field == "group" else field, row, value, error)
    return None


def _unlistable(batch: Batch, row: int, url: object, error: UrlError, remarks: Remarks) -> Entry:
    entry = batch.entry(row)
    shown = for_display("" if url is None else url)
    if entry.reason is None:
        remarks.warn(row, "bad-url", f"the URL '{shown}' cannot be listed: {error}")
    invalid = Entry(shown, provider=entry.provider, source=entry.source, row=entry.row)
    invalid.leave_out(Reason.INVALID, str(error))
    return invalid
