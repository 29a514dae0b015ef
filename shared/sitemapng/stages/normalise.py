"""Give every value its one clean form. A bad value is a warning, and the page stays."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from operator import attrgetter
from typing import Any

from sitemapng.config import ProviderOptions
from sitemapng.contracts import Context, Row
from sitemapng.model import extensions, values
from sitemapng.model.dates import AmbiguousDateError, order_shown_by, parse_date
from sitemapng.model.entry import Entry, News, Video
from sitemapng.model.languages import clean_language
from sitemapng.model.limits import MAX_IMAGES
from sitemapng.model.problems import SitemapError
from sitemapng.model.rows import RowReader
from sitemapng.model.urls import UrlError, for_display, resolve_link

_READERS: dict[str, Callable[[Any], Any]] = {
    "enabled": values.clean_bool,
    "id": values.clean_id,
    "lang": clean_language,
    "changefreq": values.clean_changefreq,
    "priority": values.clean_priority,
    "title": values.clean_text,
    "filename": values.clean_text,
    "content_type": values.clean_text,
    "robots": values.clean_text,
    "size": values.clean_count,
    "content_hash": values.clean_text,
}
# In this order: news takes its title and language from the clean entry.
_DETAILS = (*_READERS, "added", "alternates", "images", "videos", "news")
_details_of = attrgetter(*_DETAILS)
_NO_DETAILS = _details_of(Entry(""))
# How spreadsheets and databases spell an empty cell.
_BLANKS = frozenset({"", "-", "null", "none", "n/a", "#n/a", "nan", "nat", "\\n"})


class Normaliser:
    """Cleans the rows of one provider, or what one transform returns."""

    def __init__(self, context: Context, options: ProviderOptions, label: str) -> None:
        self._context = context
        self._rows = RowReader(label, context.problems)
        self._section = options.section and values.clean_section(options.section)
        self._order = options.date_order
        self._readers: dict[str, Callable[[Any, Entry], Any]] = {
            "added": self._past_date,
            "alternates": self._alternates,
            "images": self._images,
            "videos": self._videos,
            "news": self._news,
        }

    def __call__(self, rows: Iterable[Row]) -> Iterator[Entry]:
        # 01/02/2024 waits here for a row such as 13/02/2024 to settle the order.
        undecided: list[Entry] = []
        name, clean = self._context.name, self._clean
        for number, row in enumerate(rows, 1):
            # A copy, since a provider may yield the same objects to the next run.
            entry = copy(row) if type(row) is Entry else self._entry(row, number)
            if entry.provider is None:
                entry.provider = name
            try:
                yield clean(entry)
            except AmbiguousDateError as error:
                if self._order is not None:
                    raise self._ambiguity(entry, error) from None
                undecided.append(entry)
        for entry in undecided:
            try:
                yield clean(entry)
            except AmbiguousDateError as error:
                raise self._ambiguity(entry, error) from None

    def _entry(self, row: object, number: int) -> Entry:
        if isinstance(row, str):
            row = {"url": row}
        if not isinstance(row, Mapping):
            raise SitemapError(
                f"row {number} is of type {type(row).__name__}, not an entry or dict"
            )
        return self._rows.entry(row, number)

    def _clean(self, entry: Entry) -> Entry:
        try:
            entry.url = self._context.base.resolve(entry.url)
        except (UrlError, TypeError) as error:
            return self._unlistable(entry, error)
        if entry.lastmod is not None:
            entry.lastmod = self._read(entry, "lastmod", entry.lastmod, self._past_date)
        if entry.group is not None:
            entry.group = self._read(entry, "section", entry.group, _section)
        if entry.group is None:
            entry.group = self._section
        if (details := _details_of(entry)) != _NO_DETAILS or entry.enabled is not True:
            self._clean_details(entry, details)
        return entry

    def _unlistable(self, entry: Entry, error: Exception) -> Entry:
        cause = str(error) if isinstance(error, UrlError) else "it is not text"
        shown = for_display(entry.url or "")
        if entry.reason is None:
            self._warn(entry, "bad-url", f"the URL '{shown}' cannot be listed: {cause}")
        invalid = Entry(shown, provider=entry.provider, source=entry.source, row=entry.row)
        invalid.leave_out("invalid", cause)
        return invalid

    def _clean_details(self, entry: Entry, details: tuple[Any, ...]) -> None:
        for field, value, default in zip(_DETAILS, details, _NO_DETAILS, strict=True):
            if value is default:
                continue
            if field == "enabled":
                entry.enabled = self._enabled(entry, value)
                continue
            reader = self._readers.get(field) or _without_entry(_READERS[field])
            cleaned = self._read(entry, field, value, reader)
            setattr(entry, field, default if cleaned is None else cleaned)
        if entry.robots and "noindex" in values.robots_directives(entry.robots):
            entry.leave_out("noindex", f"robots is '{entry.robots}'")

    def _enabled(self, entry: Entry, value: object) -> bool:
        return self._read(entry, "enabled", value, _without_entry(values.clean_bool)) is not False

    def _read(
        self, entry: Entry, field: str, value: Any, reader: Callable[[Any, Entry], Any]
    ) -> Any:
        if value is None:
            return None
        try:
            return reader(value, entry)
        except ValueError as error:
            if not _is_blank(value):
                shown = "" if isinstance(value, dict | list | tuple) else f" '{for_display(value)}'"
                self._warn(entry, f"bad-{field}", f"{field}{shown} {error}; it is ignored")
            return None

    def _warn(self, entry: Entry, code: str, message: str) -> None:
        self._context.problems.warn(code, message, entry.origin)

    def _date(self, entry: Entry, value: object) -> str:
        # Rows of one table share an order. Pages by many authors do not.
        if self._order is None and entry.row is not None:
            self._order = order_shown_by(value)
        return parse_date(value, self._order)

    def _past_date(self, value: object, entry: Entry) -> str:
        date = self._date(entry, value)
        if self._context.clock.is_future(date):
            raise ValueError("is in the future")
        return date

    def _ambiguity(self, entry: Entry, error: AmbiguousDateError) -> SitemapError:
        if self._order is None:
            cause = "could be day first or month first"
        else:
            cause = f"does not fit the order {self._order} of the other dates"
        cure = "" if entry.row is None else ', or set date_order = "dmy" or "mdy" on the provider'
        return SitemapError(
            f"{entry.origin}: the date '{error}' {cause}. Write it like 2024-05-01{cure}."
        )

    def _alternates(self, value: object, _: Entry) -> dict[str, str] | None:
        return extensions.clean_alternates(value, self._context.base.resolve) or None

    def _images(self, value: object, entry: Entry) -> tuple[str, ...]:
        def image(href: object, _: Entry) -> str | None:
            if not isinstance(href, str):
                raise ValueError("is not a URL")
            try:
                return resolve_link(entry.url, href) if href.strip() else None
            except UrlError as error:
                raise ValueError(f"is not usable, as {error}") from None

        found = (self._read(entry, "image", href, image) for href in extensions.as_list(value))
        images = tuple(dict.fromkeys(filter(None, found)))
        if len(images) > MAX_IMAGES:
            self._warn(entry, "many-images", f"only the first {MAX_IMAGES:,} images are listed")
        return images[:MAX_IMAGES]

    def _videos(self, value: object, entry: Entry) -> tuple[Video, ...]:
        def video(item: object, _: Entry) -> Video:
            return extensions.clean_video(item, entry.url, partial(self._date, entry))

        found = (self._read(entry, "video", item, video) for item in extensions.as_list(value))
        return tuple(filter(None, found))

    def _news(self, value: object, entry: Entry) -> News:
        return extensions.clean_news(value, entry, partial(self._date, entry))


def _section(value: object, _: Entry) -> str:
    return values.clean_section(value)


def _without_entry(reader: Callable[[Any], Any]) -> Callable[[Any, Entry], Any]:
    return lambda value, _: None if value == "" else reader(value)


def _is_blank(value: object) -> bool:
    text = str(value).strip().lower()
    return text in _BLANKS or text.startswith("0000-00-00")
