"""Read alternates, videos and news from page metadata or a row."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

import msgspec

from sitemapng.model import limits
from sitemapng.model.entry import Entry, News, Video
from sitemapng.model.languages import clean_language
from sitemapng.model.problems import suggest
from sitemapng.model.urls import BaseUrl, UrlError, resolve_link
from sitemapng.model.values import PLACEHOLDERS, clean_bool, clean_count, clean_number, clean_text

_Struct = TypeVar("_Struct", Video, News)
Reader = Callable[[Any], Any]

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


def clean_video(value: object, page_url: str, read_date: Reader) -> Video:
    def link(href: object) -> str:
        return resolve_link(page_url, _url_text(href))

    readers: dict[str, Reader] = {
        "thumbnail_url": link,
        "title": lambda text: _shortened(text, limits.MAX_VIDEO_TITLE),
        "description": lambda text: _shortened(text, limits.MAX_VIDEO_DESCRIPTION),
        "content_url": link,
        "player_url": link,
        "duration": _duration,
        "expiration_date": read_date,
        "rating": lambda number: clean_number(number, 5),
        "view_count": clean_count,
        "publication_date": read_date,
        "tags": _tags,
        "family_friendly": clean_bool,
        "restriction": _countries,
        "requires_subscription": clean_bool,
        "uploader": lambda text: _shortened(text, limits.MAX_VIDEO_UPLOADER),
        "platform": _platforms,
        "live": clean_bool,
    }
    video = _build(Video, value, readers, {})
    if not (video.content_url or video.player_url):
        raise ValueError("needs 'content_url' or 'player_url'")
    if page_url in (video.content_url, video.player_url):
        raise ValueError("gives the page's own URL as the URL of the video")
    return video


def clean_news(value: object, page: Entry, read_date: Reader) -> News:
    readers: dict[str, Reader] = {
        "publication": clean_text,
        "language": _news_language,
        "date": read_date,
        "title": clean_text,
    }
    return _build(News, decoded(value), readers, {"title": page.title, "language": page.lang})


def _build(
    kind: type[_Struct], value: object, readers: Mapping[str, Reader], defaults: dict[str, Any]
) -> _Struct:
    if isinstance(value, kind):
        value = msgspec.structs.asdict(value)
    if not isinstance(value, Mapping):
        raise ValueError("is not a table of names and values")
    given = dict(defaults)
    for key, item in value.items():
        name = str(key).lower()
        name = name if name in readers else _SYNONYMS.get(name, name)
        if name not in readers:
            raise ValueError(f"has the unknown key '{key}'. {suggest(key, readers)}")
        given[name] = item
    fields = {
        name: _part(f"'{name}'", readers[name], item)
        for name, item in given.items()
        if item not in (None, "")
    }
    for field in msgspec.structs.fields(kind):
        if field.required and not fields.get(field.name):
            raise ValueError(f"needs '{field.name}'")
    return kind(**fields)


def _part(name: str, reader: Reader, value: object) -> Any:
    try:
        return reader(value)
    except ValueError as error:
        cause = f": {error}" if isinstance(error, UrlError) else f", which {error}"
        raise ValueError(f"has a bad {name}{cause}") from None


def _url_text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text")
    return value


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
