"""The cleaners of the fields that depend on the clock, the base URL or the rest of their row."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

from sitemapng.fields import extensions
from sitemapng.fields.columns import Cleaning, read_each
from sitemapng.model.batch import picked
from sitemapng.model.entry import REJECTED_DATE, News, Video
from sitemapng.model.limits import MAX_IMAGES
from sitemapng.model.urls import UrlError, resolve_links
from sitemapng.model.values import EMPTY_WISHES, clean_bool, clean_ids, clean_text, is_empty


def enabled(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[bool]:
    def fail_closed(row: int, value: object, error: Exception) -> bool:
        if is_empty(value) and "#" not in str(value):
            return True
        cleaning.unclear(name, row, value, error)
        return False

    return cleaning.column(
        name, values, partial(read_each, clean_bool), True, EMPTY_WISHES, fail_closed
    )


def past_dates(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[str | None]:
    def read(own: Sequence[Any]) -> list[str]:
        clock, dates = cleaning.clock, cleaning.read_dates(own)
        if max(dates) > clock.stamp and (date := next(filter(clock.is_future, dates), None)):
            hint = " (if it is a local time, set 'timezone' on the provider)"
            raise ValueError("is in the future" + hint * clock.may_be_local_time(date))
        return dates

    def reject(row: int, value: object, error: Exception) -> None:
        cleaning.unusable(name, row, value, error)
        if name == "lastmod" and not is_empty(value):
            cleaning.batch.writable("dated_by")[row] = REJECTED_DATE

    return cleaning.column(name, values, read, on_error=reject)


def ids(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[int | None]:
    """In a row with a language, an id that is no number still names the page's translations."""

    def as_family(row: int, value: object, error: Exception) -> None:
        if is_empty(value) or is_empty(cleaning.batch["lang"][row]):
            cleaning.unusable(name, row, value, error)
        else:
            cleaning.batch.writable("family")[row] = clean_text(str(value))

    return cleaning.column(name, values, clean_ids, on_error=as_family)


def alternates(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[dict[str, str] | None]:
    return cleaning.column(name, values, partial(extensions.clean_alternates, base=cleaning.base))


def images(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[tuple[str, ...]]:
    lists, pages = cleaning.column(name, values, extensions.image_lists, ()), cleaning.batch["url"]
    counts, hrefs = list(map(len, lists)), list(chain.from_iterable(lists))
    urls = resolve_links(list(chain.from_iterable(map(repeat, pages, counts))), hrefs)
    found = iter(urls)
    column: list[Any] = [
        (next(found),) if count == 1 else tuple(dict.fromkeys(islice(found, count)))
        for count in counts
    ]
    if UrlError in set(map(type, urls)) or max(counts, default=0) > MAX_IMAGES:
        for row, own in enumerate(column):
            if len(own) > MAX_IMAGES or UrlError in map(type, own):
                column[row] = _usable_images(cleaning, row, lists[row], pages[row])
    return column


def videos(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[tuple[Video, ...]]:
    def read(own: Sequence[Any], rows: Sequence[int]) -> list[Video]:
        return extensions.clean_videos(own, [pages[row] for row in rows], cleaning.read_dates)

    lists = cleaning.column(name, values, lambda own: list(map(extensions.as_list, own)), ())
    pages, rows = cleaning.batch["url"], [row for row, own in enumerate(lists) for _ in own]
    found = iter(cleaning.items("video", rows, list(chain.from_iterable(lists)), read))
    return [tuple(filter(None, islice(found, len(own)))) for own in lists]


def news(cleaning: Cleaning, name: str, values: Sequence[Any]) -> list[News | None]:
    def read(own: Sequence[Any], rows: Sequence[int]) -> list[News]:
        defaults = {"title": cleaning.batch["title"], "language": cleaning.batch["lang"]}
        return extensions.clean_news(own, picked(defaults, rows), cleaning.read_dates)

    return cleaning.items(name, range(len(values)), values, read)


def _usable_images(cleaning: Cleaning, row: int, hrefs: list[str], page: str) -> tuple[str, ...]:
    usable = {}
    for href, url in zip(hrefs, resolve_links([page] * len(hrefs), hrefs), strict=True):
        if isinstance(url, UrlError):
            cleaning.unusable("image", row, href, ValueError(f"cannot be listed, because {url}"))
        else:
            usable[url] = href
    if len(usable) > MAX_IMAGES:
        cleaning.warn(row, "many-images", f"only the first {MAX_IMAGES:,} images are listed")
    return tuple(usable)[:MAX_IMAGES]
