"""Read `_redirects` and `_headers`. As on the services, a line that makes no sense is skipped."""

import re
from collections.abc import Iterator

from msgspec import Struct

from sitemapng.model.values import robots_directives
from sitemapng.net.robots import text_of_rules
from sitemapng.pages.headers import robots_header

REDIRECTS_NAME = "_redirects"
HEADERS_NAME = "_headers"
_ADDRESS = re.compile(r"/|https?://", re.I)
# Compiled on use, as most builds have no such file.
_REDIRECT = (
    r"(?P<source>(?:/|https?://)\S*)(?P<query>(?: [^\s/=]+=\S*)*?)"
    r"(?: (?!\d{3}!?(?: |$))(?P<target>(?![^\s/?]+=)\S+))?"
    r"(?: (?P<status>\d{3})(?P<forced>!)?)?(?P<conditions>(?: [^\s/=]+=\S*)*)"
)
_MAX_LINE_LENGTH = 2_000


class RedirectLine(Struct, frozen=True):
    """`source [query] [target] [status[!]] [conditions]`."""

    number: int
    source: str
    # The parameters that a URL must have, each with its value or a placeholder.
    query: dict[str, str]
    target: str
    status: int
    forced: bool
    # Such as `country` or `role`.
    conditions: frozenset[str]


class RobotsLine(Struct, frozen=True):
    """An X-Robots-Tag that says noindex, or Cloudflare's `! X-Robots-Tag`, which removes one."""

    number: int
    source: str
    noindex: bool


def redirect_lines(content: bytes) -> Iterator[RedirectLine]:
    for number, line in _lines(content):
        match = re.fullmatch(_REDIRECT, " ".join(line.split()).partition(" #")[0], re.I)
        if match and (match["target"] or match["status"]):
            conditions = frozenset(map(str.lower, _pairs(match["conditions"])))
            yield RedirectLine(
                number,
                match["source"],
                _pairs(match["query"]),
                match["target"] or "",
                int(match["status"] or 301),
                bool(match["forced"]),
                # That one signs a proxy's requests, and holds for every visitor.
                conditions - {"signed"},
            )


def robots_lines(content: bytes) -> Iterator[RobotsLine]:
    source = None
    for number, line in _lines(content):
        name, _, value = line.partition(":")
        if _ADDRESS.match(line):
            source = line
        elif source and name.lower().replace(" ", "") == "!x-robots-tag":
            yield RobotsLine(number, source, noindex=False)
        elif source and "noindex" in robots_directives(robots_header([(name.strip(), value)])):
            yield RobotsLine(number, source, noindex=True)


def _lines(content: bytes) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text_of_rules(content).splitlines(), 1):
        if len(line := line.strip()) <= _MAX_LINE_LENGTH and not line.startswith("#"):
            yield number, line


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in text.split())
