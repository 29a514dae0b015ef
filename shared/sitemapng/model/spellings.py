"""Which URLs are one page, and which file of a static site that is.

Two URLs with the same `identity` are the same address on every server. Two with the same
`page_of` are usually one page, but a site can have both `a.html` and `a/index.html`.
"""

import re
from binascii import a2b_qp
from collections.abc import Callable, Sequence
from urllib.parse import quote

PATH_SAFE = "/!$&'()*+,;=:@"
INDEX = "index.html"
_INDEX_FILES = (INDEX, "index.htm", "index.php")
# Decoding these would change what a URL means.
_PATH_DELIMITER = re.compile(r"%2[35Ff]|%3[Ff]")
_QUERY_DELIMITER = re.compile(r"%2[356Bb]|%3[BbDd]")
# Gives a URL without a query another spelling. It also gets the page's file, if that is known.
Style = Callable[[str, str | None], str]


def identity(url: str) -> str:
    """A clean URL without its escapes and a final `index.html`. It is for comparing only."""
    url = decoded(url)
    if url.endswith("/index.html") and "?" not in url:
        return url[: -len(INDEX)]
    return url


def decoded(url: str) -> str:
    """A clean URL without the escapes that change nothing."""
    if "%" not in url:
        return url
    path, mark, query = url.partition("?")
    return _decode(path, _PATH_DELIMITER) + (mark and mark + _decode(query, _QUERY_DELIMITER))


def identities(urls: Sequence[str]) -> list[str]:
    # A URL with no escape, and no index.html at its end, is its own identity.
    if INDEX in (text := "".join(urls)):
        return list(map(identity, urls))
    return [decoded(url) if "%" in url else url for url in urls] if "%" in text else list(urls)


def page_of(url: str) -> str:
    """What `/a`, `/a/`, `/a.html` and `/a/index.html` share."""
    return identity(url).removesuffix(".html").removesuffix("/")


def is_same_page(one: str, other: str) -> bool:
    return one == other or page_of(one) == page_of(other)


def files_for(url_path: str) -> list[str]:
    """The files that a hosting service tries for a decoded path, in order."""
    if url_path == "" or url_path.endswith("/"):
        return [url_path + name for name in _INDEX_FILES]
    return [url_path, f"{url_path}.html", f"{url_path}/{INDEX}"]


def leads_to(url_path: str, file: str) -> bool:
    """Whether a hosting service can answer a decoded path with `file`, both below one root."""
    return file in files_for(url_path)


def serving_rank(url: str, file: str) -> int:
    """1 if a service would try `file` first for a spelling of its page, and so on; 0 if never."""
    tail = "/".join(identity(url).split("/")[-2 if url.endswith("/") else -1 :])
    # Only the end is compared, as the file's path starts at a root that is not known here.
    tried = (
        f"/{file}".endswith(f"/{name}") or name.endswith(f"/{file}") for name in files_for(tail)
    )
    return next((rank for rank, found in enumerate(tried, 1) if found), 0)


def files_style(url: str, file: str | None) -> str:
    """`/a.html` and `/b/`, even if a generator calls them `/a` and `/b`."""
    if url.endswith(("/", f"/{INDEX}")):
        return url.removesuffix(INDEX)
    return url + ("", "", ".html", "/")[serving_rank(url, file)] if file else url


def clean_style(url: str, file: str | None) -> str:
    return files_style(url, file).removesuffix(".html")


def bare_style(url: str, file: str | None) -> str:
    return clean_style(url, file).removesuffix("/")


STYLES: dict[str, Style] = {"files": files_style, "clean": clean_style, "bare": bare_style}


def path_of_file(file: str) -> str:
    """The encoded URL path at which a hosting service serves `file`."""
    return encode_path(file.removesuffix(INDEX) if f"/{file}".endswith(f"/{INDEX}") else file)


def encode_path(path: str) -> str:
    """A file's path as part of a URL. Here `%`, `?` and `#` are plain characters."""
    return quote(path, safe=PATH_SAFE, errors="surrogateescape")


def unescaped(text: str, errors: str = "replace") -> str:
    """`unquote` for part of a clean URL. Quoted-printable is the same, and is decoded in C."""
    return a2b_qp(text.replace("=", "=3D").replace("%", "=").encode()).decode(errors=errors)


def _decode(text: str, delimiter: re.Pattern[str]) -> str:
    kept = text
    if "%2" in text or "%3" in text:
        kept = delimiter.sub(lambda escape: "%25" + escape[0][1:].upper(), text)
    try:
        return unescaped(kept, "strict")
    except UnicodeDecodeError:
        return re.sub("%..", lambda escape: escape[0].upper(), text)
