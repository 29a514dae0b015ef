"""What a page says about itself, for the hosts, the scan, the crawler and the checkers."""

import re
from functools import cached_property

from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.spellings import identity, is_same_page
from sitemapng.model.urls import link_from
from sitemapng.model.values import ROBOT_NAMES, clean_text, robots_directives
from sitemapng.pages.headers import Headers, canonical_header, robots_header, values_of
from sitemapng.pages.html import Element, parse_html
from sitemapng.pages.links import absolute_links, links_of
from sitemapng.pages.stated_dates import (
    MODIFIED,
    PAGE_TYPE,
    PUBLISHED,
    DateStatement,
    json_ld_dates,
)
from sitemapng.pages.tags import theme_settings, up_to_last_statement

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# A later refresh is a timeout, not a move.
_MAX_REDIRECT_SECONDS = 60
_THEME_BASE = re.compile(rb'__config[^<]*?"base"\s*:\s*"([^"]*)"')


def inspect(html: bytes, url: str, headers: Headers = (), *, utf8: bool = False) -> "PageFacts":
    """The facts of the page at `url`, whose bytes are decoded as a browser does.

    A generator knows that it wrote `utf8`, which spares its build the import of the decoder.
    """
    headers = list(headers)
    if not utf8:
        html = as_utf8(html, next(iter(values_of(headers, "content-type")), None))
    return PageFacts(html, url, headers)


def as_utf8(html: bytes, content_type: str | None = None) -> bytes:
    from w3lib.encoding import html_to_unicode

    return html and html_to_unicode(content_type, html)[1].encode(errors="replace")


class PageFacts:
    """A page's statements to search engines, with absolute URLs.

    The body is parsed only for `tree` and `links`.
    """

    def __init__(self, utf8: bytes, url: str, headers: Headers) -> None:
        self.html = utf8
        self.url = self.base = url
        self.canonical: str | None = None
        self.redirect: str | None = None
        # Its translations, by their hreflang.
        self.alternates: dict[str, str] = {}
        # What its `generator` tags say.
        self.generator: str | None = None
        self._robots_tags = ""
        self._meta_dates: dict[str, object] = {}
        self._times: list[str] = []
        self._start = parse_html(up_to_last_statement(utf8))
        self._read_tags(self._start)
        self._robots_header = robots_header(headers)
        self.canonical = self.canonical or link_from(url, canonical_header(headers))

    @property
    def title(self) -> str | None:
        return clean_text(self._start.findtext("head/title") or "") or None

    @property
    def robots(self) -> str | None:
        """The directives of its meta tags and headers."""
        return ", ".join(filter(None, (self._robots_tags, self._robots_header))) or None

    def objection(self, *other_urls: str) -> Objection | None:
        """Why the page is not to be listed. `other_urls` are its own, on another base URL.

        `tags.may_object` must know each kind of tag that counts here.
        """
        own_urls = (self.url, *other_urls)
        # A page that reloads itself stays, but a stub `a.html` that leads to `a/` has moved.
        if self.redirect and identity(self.redirect) not in map(identity, own_urls):
            return Reason.REDIRECT, f"to {self.redirect}"
        if self._robots_tags and "noindex" in robots_directives(self._robots_tags):
            return Reason.NOINDEX, "in its HTML"
        if self._robots_header and "noindex" in robots_directives(self._robots_header):
            return Reason.NOINDEX, "in its X-Robots-Tag header"
        if self.canonical and not any(is_same_page(self.canonical, url) for url in own_urls):
            return Reason.CANONICAL, self.canonical
        return None

    def reads_sitemap_of(self, folder_url: str) -> bool:
        """Whether its theme reads that folder's sitemap.xml. Each version of a site has its own."""
        match = (at := theme_settings(self.html)) and _THEME_BASE.match(self.html, at)
        if not match:
            return False
        path = match[1].decode(errors="replace").removesuffix("/") + "/"
        folder = absolute_links([path], self.url).pop()
        return is_same_page(folder, folder_url)

    def dates(self) -> list[DateStatement]:
        """When it was modified and published, as it spells that."""
        # Several of them belong to the items of a list.
        times = [("datemodified", self._times[0])] if len(set(self._times)) == 1 else []
        return [*self._meta_dates.items(), *times, *json_ld_dates(self.html)]

    @cached_property
    def tree(self) -> Element:
        return parse_html(self.html)

    def links(self) -> set[str]:
        """The links that a search engine may follow: absolute, but not yet clean."""
        if self.robots and "nofollow" in robots_directives(self.robots):
            return set()
        return links_of(self.tree, self.base)

    def _read_tags(self, page: Element) -> None:
        """Tags count in the body too: that is where a Markdown author can put them."""
        # Few pages have one, and `iter` knows that at once.
        if any(True for _ in page.iter("base")) and (found := page.xpath("head/base/@href")):
            self.base = link_from(self.url, str(found[0])) or self.url
        for tag in page.iter("meta", "link", "time"):
            if tag.tag == "meta":
                self._read_meta(tag)
            elif tag.tag == "time":
                self._read_time(tag)
            else:
                self._read_link(tag)

    def _read_link(self, tag: Element) -> None:
        relations = tag.get("rel", "").lower().split()
        if "canonical" in relations:
            self.canonical = self.canonical or link_from(self.base, tag.get("href"))
        elif "alternate" in relations and (code := tag.get("hreflang", "").strip()):
            # A feed can have a language too.
            is_page = "html" in tag.get("type", "html")
            if is_page and (url := link_from(self.base, tag.get("href"))):
                self.alternates.setdefault(code, url)

    def _read_time(self, tag: Element) -> None:
        if "datemodified" in tag.get("itemprop", "").lower().split():
            # The date of a comment, or of a post in a list, is not the page's.
            items = [item for item in tag.iterancestors() if item.get("itemscope") is not None]
            if all(PAGE_TYPE.search(item.get("itemtype", "Page")) for item in items):
                self._times.append(tag.get("datetime") or "".join(tag.itertext()).strip())

    def _read_meta(self, tag: Element) -> None:
        name = (
            tag.get("name") or tag.get("http-equiv") or tag.get("property") or tag.get("itemprop")
        )
        name = (name or "").strip().lower()
        content = tag.get("content", "")
        if name in ROBOT_NAMES:
            said = self._robots_tags
            self._robots_tags = clean_text(f"{said}, {content}" if said else content)
        elif name == "refresh":
            if (match := _REFRESH.match(content)) and int(match[1]) <= _MAX_REDIRECT_SECONDS:
                self.redirect = link_from(self.base, match[2]) or clean_text(match[2])
        elif name in MODIFIED or name in PUBLISHED:
            self._meta_dates.setdefault(name, content)
        elif name == "generator":
            self.generator = f"{self.generator or ''} {content}".strip() or name
