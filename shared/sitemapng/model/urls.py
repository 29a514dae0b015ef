"""The URL rules: one clean form, and one idea of "below the base"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from string import ascii_letters, digits
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from sitemapng.model.limits import MAX_URL_LENGTH
from sitemapng.model.spellings import INDEX, PATH_SAFE, identity

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NO_ESCAPE_NEEDED = f"-._~?{PATH_SAFE}{ascii_letters}{digits}"
_PARTS = re.compile(r"((?:[^/?#]*//[^/?#]*)?)([^?#]*)\??([^#]*)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\]")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|https?//")
_WEB = ("https://", "http://")
# Invisible characters that come along when a URL is copied from a page.
_INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
# A name with a dot at the start of a row is a host, unless it ends as scripts and files do.
_FILE_SUFFIX = r"(?:php|aspx?|jsp|cgi|cfm|html?|git|do|js|ts|py|rs|rb|md|sh|gz|xz|db)\b"
_OTHER_HOST = (
    rf"[\w.-]+\.(?!{_FILE_SUFFIX})(?:[^\W\d_]{{2}}|[^\W\d_]{{3,}}(?=(?::\d+)?/)|xn--[\w-]+)"
    r"|\d{2,3}(?:\.\d{1,3}){3}"
)
_PLAIN_TEXT = f"[{re.escape(_NO_ESCAPE_NEEDED.replace('/', ''))}]*+"
# Whether a URL, or a path from the root, needs no cleaning. Most need none, and cleaning them all
# would slow a large dump by a third. `%2e` can hide a dot segment.
is_plain = re.compile(
    r"(?!.{1700})(?:https?://[a-z0-9-]++(?:\.[a-z0-9-]++)*+|(?!//))"
    rf"(?:/(?!\.){_PLAIN_TEXT}(?:%(?!2e|2E)[0-9A-Fa-f]{{2}}{_PLAIN_TEXT})*+)++(?<!\?)"
).fullmatch


class UrlError(ValueError):
    """A URL that no sitemap can hold."""


class _Escapes(dict[int, str]):
    """For `str.translate`, which is several times as fast as `quote`."""

    def __missing__(self, code: int) -> str:
        self[code] = escape = quote(chr(code), safe=_NO_ESCAPE_NEEDED + "%")
        return escape


_ESCAPES = _Escapes()


def clean_url(text: str) -> str:
    """The form of an absolute URL that a sitemap holds. What is encoded stays as it is."""
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        raise UrlError(f"it is longer than {MAX_URL_LENGTH:,} characters")
    if not text.isprintable() and _CONTROL.search(text):
        raise UrlError("it holds a line break or another control character")
    match = _PARTS.match(text)
    assert match is not None
    origin, path, query = match.groups()
    if "/." in path or "/%2" in path:
        path = _without_dot_segments(path)
    rest = f"{path or '/'}?{query}" if query else path or "/"
    if "%" in rest:
        rest = _STRAY_PERCENT.sub("%25", rest)
    url = _clean_origin(origin) + rest.translate(_ESCAPES)
    if len(url) > MAX_URL_LENGTH:
        raise UrlError(
            f"it is longer than {MAX_URL_LENGTH:,} characters once it is percent-encoded"
        )
    return url


def resolve_link(page_url: str, href: str) -> str:
    """The clean URL that a link on a page leads to."""
    return clean_url(_joined(page_url, href.strip()))


def link_from(base: str, href: str | None) -> str | None:
    """The clean URL that a link leads to, if it is a web address."""
    # Most canonical links are the page's own URL.
    if href == base:
        return base
    if href and href.strip():
        with suppress(UrlError):
            return resolve_link(base, href)
    return None


def resolve_links(page_urls: Sequence[str], hrefs: Sequence[str]) -> list[str | UrlError]:
    """`resolve_link` for each pair. The URLs of the pages must be clean."""
    return [
        (page[: page.find("/", 8)] + href if href[0] == "/" else str.__str__(href))
        if is_plain(href)
        else _attempt(resolve_link, page, href)
        for page, href in zip(page_urls, hrefs, strict=True)
    ]


class BaseUrl:
    """The URL that a site's pages lie below. It ends with a slash."""

    def __init__(self, text: str) -> None:
        if "?" in text or "#" in text:
            raise UrlError("a base URL must not contain ? or #")
        self.url = clean_url(text).removesuffix(f"/{INDEX}").removesuffix("/") + "/"
        self._scheme, _, self.host, self.path = self.url.split("/", 3)
        self.origin = f"{self._scheme}//{self.host}"
        self.identity = identity(self.url)

    def resolve(self, text: str) -> str:
        """The clean URL for a row: `/a` is on the base's host, and `a` is below the base."""
        if not isinstance(text, str):
            raise UrlError("it is empty" if text is None else "it is not text")
        return clean_url(self._absolute(text.strip().strip(_INVISIBLE).strip()))

    def resolve_all(self, texts: Sequence[Any]) -> list[str | UrlError]:
        """`resolve` for each of a column."""
        return [
            (self.origin + text if text[0] == "/" else text)
            if type(text) is str and is_plain(text)
            else _attempt(self.resolve, text)
            for text in texts
        ]

    def below(self, url: str) -> str | None:
        return path_below(url, self.url)

    def holds_all(self, urls: Sequence[str]) -> bool:
        """Whether all start with the base, as they do if the first and the last in order do."""
        return not urls or (min(urls).startswith(self.url) and max(urls).startswith(self.url))

    def paths_of(self, urls: Sequence[str]) -> list[str]:
        """`below` for each URL. On another site, the path starts at its host."""
        if self.holds_all(urls):
            start = len(self.url)
            return [url[start:] for url in urls]
        below = zip(urls, map(self.below, urls), strict=True)
        return [url.split("/", 3)[-1] if path is None else path for url, path in below]

    def _absolute(self, text: str) -> str:
        if not text:
            raise UrlError("it is empty")
        if text.startswith(_WEB):
            return text
        if text.startswith("/"):
            return (self._scheme if text.startswith("//") else self.origin) + text
        first = text.partition("/")[0]
        # People copy addresses from a browser, which hides the scheme.
        if ("." in first or self.host in first) and _host_pattern(self.host).match(text):
            return f"{self._scheme}//{text}"
        return text if _SCHEME.match(text) else self.url + text


@lru_cache(maxsize=64)
def _host_pattern(own_host: str) -> re.Pattern[str]:
    own = rf"([\w-]+\.)*{re.escape(own_host.removeprefix('www.'))}"
    known = r"www\.[\w-]+\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov|info|biz)"
    return re.compile(rf"({own}|{known}|{_OTHER_HOST})(:\d+)?([/?#]|$)", re.I)


def origin_of(url: str) -> str:
    """The scheme, host and port of a clean URL, with no slash after them."""
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """The host of a clean URL, with its port."""
    return url.split("/", 3)[2]


def folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def path_below(url: str, base_url: str) -> str | None:
    """The part of a clean URL below a base URL, or None for a URL outside it."""
    if url.startswith(base_url):
        return url[len(base_url) :]
    if url == base_url[:-1]:
        return ""
    if identity(url).startswith(identity(base_url)):
        return url.split("/", base_url.count("/"))[-1]
    return None


def rebased(url: str, old_base: str, new_base: str) -> str:
    """The URL that has the same path below another base URL. One outside the old base stays."""
    if url == old_base[:-1] and new_base.count("/") > 3:
        return new_base[:-1]
    path = path_below(url, old_base)
    return url if path is None else new_base + path


def likely_bases(
    urls: Iterable[str], has_file: Callable[[str], object], expected: str | None = None
) -> dict[str, int]:
    """The base URLs below which `urls` lead to a folder's files, and how many do. Best first."""
    counts = Counter(
        base
        for url in urls
        # The home page of `/docs/` can be listed as `/docs`.
        for base in {*_folders_above(url), url.removesuffix("/") + "/"}
        if has_file(url[len(base) :])
    )
    ranked = sorted(counts, key=lambda base: (-counts[base], base != expected, len(base), base))
    return {base: counts[base] for base in ranked}


def _folders_above(url: str) -> list[str]:
    path = url.partition("?")[0]
    return [path[: at + 1] for at in range(len(origin_of(url)), len(path)) if path[at] == "/"]


def _attempt(function: Callable[..., str], *arguments: str) -> str | UrlError:
    try:
        return function(*arguments)
    except UrlError as error:
        return error


def _joined(page_url: str, href: str) -> str:
    if href.isprintable():
        if href.startswith(_WEB):
            return href
        if href[:1] == "/" != href[1:2]:
            return origin_of(page_url) + href
        if href[:1].isalnum() and ":" not in href and page_url.count("/") > 2:
            return folder_of(page_url) + href
    try:
        return urljoin(page_url, href)
    except ValueError:
        raise UrlError("its host is not valid") from None


@lru_cache(maxsize=1 << 10)
def _clean_origin(text: str) -> str:
    try:
        parts = urlsplit(text)
        host, port = _ascii_host(parts.hostname or ""), parts.port
    except ValueError:
        raise UrlError("its host or port is not valid") from None
    if parts.scheme not in _DEFAULT_PORTS:
        raise UrlError("it does not start with http:// or https://")
    if "@" in parts.netloc:
        raise UrlError("it holds a user name or password")
    if ":" in host:
        host = f"[{host}]"
    if parts.path or not _HOST.fullmatch(host):
        raise UrlError("its host is missing or not valid")
    return f"{parts.scheme}://{host}" + (
        "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    )


def _ascii_host(host: str) -> str:
    if host.isascii():
        return host
    import idna

    # Python's own codec follows IDNA 2003, which turns ß into ss: that is another domain.
    return idna.encode(host, uts46=True).decode()


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
