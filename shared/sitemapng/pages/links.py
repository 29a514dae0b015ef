"""The links on a page. A menu repeats on every page, so each link costs next to nothing."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lxml import etree

from sitemapng.pages.html import Element

_PLAIN_LINKS = etree.XPath("descendant::a[not(@rel)]/@href", smart_strings=False)
_LINKS_WITH_RELATION = etree.XPath("descendant::a[@rel]")
_LEADS_TO_PAGE = frozenset({"next", "prev"})
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_LINE_BREAKS = dict.fromkeys(map(ord, "\t\r\n"))
# What a link is appended to. Each "../" is one further step past _FOLDER.
_NOTHING, _OWN_SCHEME, _ORIGIN, _PAGE, _FOLDER = range(5)


def links_of(page: Element, base: str) -> set[str]:
    """The links that may be followed: absolute and without fragments, but not yet clean."""
    hrefs: set[str] = set(_PLAIN_LINKS(page))
    for tag in (*_LINKS_WITH_RELATION(page), *page.iter("area", "link", "frame", "iframe")):
        relations = tag.get("rel", "").lower().split()
        if "nofollow" not in relations and (
            tag.tag != "link" or tag.get("hreflang") or _LEADS_TO_PAGE.intersection(relations)
        ):
            hrefs.add(tag.get("href") or tag.get("src") or "")
    return absolute_links(hrefs, base)


def absolute_links(hrefs: Iterable[str], base: str) -> set[str]:
    starts = _starts(base)
    top = len(starts) - 1
    return {starts[at if at < top else top] + rest for at, rest in map(_split, hrefs)}


def _starts(base: str) -> list[str]:
    page = base.partition("?")[0]
    parts = page.split("/")
    folders = ("/".join(parts[:end]) + "/" for end in range(len(parts) - 1, 2, -1))
    return ["", parts[0], "/".join(parts[:3]), page, *folders]


@lru_cache(maxsize=1 << 16)
def _split(href: str) -> tuple[int, str]:
    """The part of resolving a link that is the same on every page."""
    rest = href.partition("#")[0].strip().translate(_LINE_BREAKS)
    if not rest or _SCHEME.match(rest):
        return _NOTHING, rest
    if rest[0] == "/":
        return _OWN_SCHEME if rest.startswith("//") else _ORIGIN, rest
    if rest[0] == "?":
        return _PAGE, rest
    start = _FOLDER
    while rest.startswith(("../", "./")):
        step, _, rest = rest.partition("/")
        start += step == ".."
    return start, rest
