"""Read alternates, videos and news from page metadata or a row."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, repeat
from typing import Any, TypeVar

import msgspec

from sitemapng.fields.columns import ColumnReader
from sitemapng.model import limits
from sitemapng.model.entry import News, Video
from sitemapng.model.languages import clean_language
from sitemapng.model.problems import suggest
from sitemapng.model.urls import BaseUrl, UrlError, resolve_links
from sitemapng.model.values import PLACEHOLDERS, clean_bool, clean_count, clean_number, clean_text

_Struct = TypeVar("_Struct", Video, News)
# Cleans the values that some tables have for one key. It gets them by their table's position.
_KeyReader = Callable[[dict[int, Any]], Iterable[Any]]

# The names that the XML has, and short ones.
_SYNONYMS = {
    "thumbnail": "thumbnail_url",
    "thumbnail_loc": "thumbnail_url",
    "content_loc": "content_url",
    "player_loc": "player_url",
    "tag": "tags",
    "name": "publication",
    "publication_name": "publication",
    "lang": "language",
    "publication_language": "language",
    "publication_date": "date",
}


_IMAGE_SEPARATORS = ",;| \t\r\n"
# A comma or a space can be part of one URL, but not after an image's suffix or before a scheme.
_BETWEEN_IMAGES = re.compile(
    r"[,;|\s](?:(?:(?<=\.(?:png|jpg|gif|svg).)|(?<=\.(?:jpeg|webp|avif).)|(?<=[\r\n]))[,;|\s]*"
    r"|[,;|\s]{0,3}(?=https?://))",
    re.I | re.S,
)


def decoded(value: object) -> object:
    """A cell or a metadata line holds a list or a table as JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return msgspec.json.decode(value)
        except (ValueError, RecursionError):
            raise ValueError("is not valid JSON") from None
    return value


def as_list(value: object) -> list[object]:
    value = decoded(value)
    return list(value) if isinstance(value, list | tuple) else [value]


def image_lists(cells: Sequence[Any]) -> list[list[str]]:
    """Shops export a product's images in one cell, with any separator."""
    if set(map(type, cells)) != {str} or "[" in (text := "".join(cells)) or "{" in text:
        return list(map(_image_list, cells))
    if not any(separator in text for separator in _IMAGE_SEPARATORS):
        return [[cell] for cell in cells]
    stripped = [cell.strip(_IMAGE_SEPARATORS) for cell in cells]
    return [_BETWEEN_IMAGES.split(cell) if cell else [] for cell in stripped]


def _image_list(value: object) -> list[str]:
    if isinstance(value := decoded(value), str):
        value = _BETWEEN_IMAGES.split(value.strip(_IMAGE_SEPARATORS))
    hrefs: list[Any] = [href for href in as_list(value) if href is not None]
    if not all(isinstance(href, str) for href in hrefs):
        raise ValueError("holds something that is not a URL")
    return [href for href in hrefs if href.strip() and href not in PLACEHOLDERS]


def clean_alternates(cells: Sequence[object], base: BaseUrl) -> list[dict[str, str] | None]:
    tables = []
    for cell in map(decoded, cells):
        if not isinstance(cell, Mapping):
            raise ValueError("is not a table of language codes and URLs")
        tables.append({code: url for code, url in cell.items() if url not in (None, "")})
    codes = {code: _part(f"'{code}'", clean_language, code) for code in set().union(*tables)}
    urls = base.resolve_all([url for table in tables for url in table.values()])
    for code, url in zip(chain.from_iterable(tables), urls, strict=True):
        if isinstance(url, UrlError):
            raise ValueError(f"has a bad URL for '{code}' ({url})")
    found: Iterator[Any] = iter(urls)
    return [
        dict(zip(map(codes.__getitem__, table), found, strict=False)) or None for table in tables
    ]


def clean_videos(
    values: Sequence[object], pages: Sequence[str], read_dates: ColumnReader
) -> list[Video]:
    """Each value is a video on the page at the same position."""

    def links(hrefs: dict[int, Any]) -> list[str | UrlError]:
        if not all(map(isinstance, hrefs.values(), repeat(str))):
            raise ValueError("must be text")
        urls = resolve_links([pages[at] for at in hrefs], list(hrefs.values()))
        for url in urls:
            if isinstance(url, UrlError):
                raise url
        return urls

    def dates(own: dict[int, Any]) -> list[str]:
        return read_dates(list(own.values()))

    readers: dict[str, _KeyReader] = {
        "thumbnail_url": links,
        "title": _each(_shortened, limits.MAX_VIDEO_TITLE),
        "description": _each(_shortened, limits.MAX_VIDEO_DESCRIPTION),
        "content_url": links,
        "player_url": links,
        "duration": _each(_duration),
        "expiration_date": dates,
        "rating": _each(clean_number, 5),
        "view_count": _each(clean_count),
        "publication_date": dates,
        "tags": _each(_tags),
        "family_friendly": _each(clean_bool),
        "restriction": _each(_countries),
        "requires_subscription": _each(clean_bool),
        "uploader": _each(_shortened, limits.MAX_VIDEO_UPLOADER),
        "platform": _each(_platforms),
        "live": _each(clean_bool),
    }
    videos = _build(Video, values, readers, {})
    for video, page in zip(videos, pages, strict=True):
        if not (video.content_url or video.player_url):
            raise ValueError("needs 'content_url' or 'player_url'")
        if page in (video.content_url, video.player_url):
            raise ValueError("gives the page's own URL as the URL of the video")
    return videos


def clean_news(
    values: Sequence[object], defaults: Mapping[str, Sequence[Any]], read_dates: ColumnReader
) -> list[News]:
    readers: dict[str, _KeyReader] = {
        "publication": _each(clean_text),
        "language": _each(_news_language),
        "date": lambda own: read_dates(list(own.values())),
        "title": _each(clean_text),
    }
    return _build(News, list(map(decoded, values)), readers, defaults)


def _each(reader: Callable[..., Any], *limit: int) -> _KeyReader:
    return lambda own: list(map(reader, own.values(), *map(repeat, limit)))


def _build(
    kind: type[_Struct],
    values: Sequence[object],
    readers: Mapping[str, _KeyReader],
    defaults: Mapping[str, Sequence[Any]],
) -> list[_Struct]:
    given = {name: dict(enumerate(column)) for name, column in defaults.items()}

    @cache
    def column_for(key: object) -> dict[int, Any]:
        name = str(key).lower()
        name = name if name in readers else _SYNONYMS.get(name, name)
        if name not in readers:
            raise ValueError(f"has the unknown key '{key}'. {suggest(key, readers)}")
        return given.setdefault(name, {})

    for at, value in enumerate(values):
        table = msgspec.structs.asdict(value) if isinstance(value, kind) else value
        if not isinstance(table, Mapping):
            raise ValueError("is not a table of names and values")
        for key, item in table.items():
            column_for(key)[at] = item
    tables: list[dict[str, Any]] = [{} for _ in values]
    for name, column in given.items():
        if filled := {at: item for at, item in column.items() if item not in (None, "")}:
            for at, clean in zip(filled, _part(f"'{name}'", readers[name], filled), strict=True):
                tables[at][name] = clean
    for name in _required(kind):
        if not all(map(dict.get, tables, repeat(name))):
            raise ValueError(f"needs '{name}'")
    return [kind(**table) for table in tables]


@cache
def _required(kind: type[msgspec.Struct]) -> list[str]:
    return [field.name for field in msgspec.structs.fields(kind) if field.required]


def _part(name: str, reader: Callable[[Any], Any], value: object) -> Any:
    try:
        return reader(value)
    except ValueError as error:
        cause = f": {error}" if isinstance(error, UrlError) else f", which {error}"
        raise ValueError(f"has a bad {name}{cause}") from None


def _tags(value: object) -> tuple[str, ...]:
    if isinstance(value := decoded(value), str):
        value = value.split(",")
    tags = (clean_text(tag) for tag in as_list(value) if tag is not None)
    return tuple(filter(None, tags))[: limits.MAX_VIDEO_TAGS]


def _shortened(value: object, limit: int) -> str:
    text = clean_text(value)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "\N{HORIZONTAL ELLIPSIS}"


def _duration(value: object) -> int:
    if not 1 <= (seconds := clean_count(value)) <= limits.MAX_VIDEO_SECONDS:
        raise ValueError(f"must be between 1 and {limits.MAX_VIDEO_SECONDS:,} seconds")
    return seconds


def _countries(value: object) -> str:
    relationship, codes = _allow_or_deny(value)
    if not all(len(code) == 2 and code.isascii() and code.isalpha() for code in codes):
        raise ValueError("must have two-letter country codes, as in 'allow DE AT'")
    return f"{relationship} {' '.join(codes).upper()}"


def _platforms(value: object) -> str:
    relationship, names = _allow_or_deny(value)
    if not set(names) <= {"web", "mobile", "tv"}:
        raise ValueError("names a platform other than web, mobile and tv")
    return f"{relationship} {' '.join(names)}"


def _allow_or_deny(value: object) -> tuple[str, list[str]]:
    words = clean_text(value).lower().split()
    if len(words) < 2 or words[0] not in ("allow", "deny"):
        raise ValueError("must be 'allow' or 'deny', followed by a list")
    return words[0], words[1:]


def _news_language(value: object) -> str:
    # Google News takes a bare language, except for the two kinds of Chinese.
    language, *rest = clean_language(value).lower().split("-")
    if language == "x":
        raise ValueError("is not a language")
    if language != "zh":
        return language
    return "zh-tw" if {"tw", "hk", "hant"} & set(rest) else "zh-cn"
