"""Tell the pages of a site from its other files."""

import re
from pathlib import Path, PurePosixPath

from sitemapng.model.reasons import Objection, Reason

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_STATUS = r"(403|404|410|500|502|503|50x)"
_LANGUAGE = r"(?:[a-z]{2}(?:[-_][A-Za-z]{2,4}){0,2})"
# Only at the top: `errors/404/` is a page about an error.
_ERROR_PAGE = re.compile(rf"{_STATUS}(\.html?|/index\.html?)")
_TRANSLATED_ERROR_PAGE = re.compile(
    rf"({_LANGUAGE}/)?({_STATUS}(\.{_LANGUAGE})?|404[_-]{_LANGUAGE}|_not-found)"
    r"(\.html?|/index\.html?)"
)
_VERIFICATION = re.compile(
    r"((google|yandex_|pinterest-|naver|wmail_|mailru-verification)[0-9a-f]{5,}"
    r"|baidu_verify_[\w-]+|ByteDanceVerify|verifyforzoho)\.html"
)
_SPHINX_INDEX = re.compile(r"(.*/)?(search|genindex(-\w+)?|\w+-modindex)(/index)?\.html")
_SPHINX_SCRIPT = re.compile(rb"<script[^<>]*_static/(documentation_options|doctools)\.js")
_DOCUMENT = re.compile(rb"<(!doctype|html|title|body)[\s>]", re.I)
_UNSEEN = re.compile(
    rb"<(script|style|noscript)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<link\b[^<>]*>", re.I | re.S
)
# Jinja, Liquid, Go, Handlebars, ERB and PHP, or front matter that no generator read.
_TEMPLATE_START = re.compile(rb"\s*(\{[%#{]|<%|<\?php|---\r?\n)")
# A licence often comes first. `{{` alone may be for Vue or Angular to fill in.
_LATE_TEMPLATE_START = re.compile(
    rb"(?>\s*<!--.*?-->|\s*<!doctype[^<>]*>)*+\s*(\{[%#]|<html[^<>]*\slang=.?\{[{%].*?\{%)",
    re.I | re.S,
)
_TEMPLATE_TAG = re.compile(rb"\{%[^\n]{1,200}?%\}|\{\{[^\n]{1,200}?\}\}")
_TEMPLATE_IN_HEAD = re.compile(rb"\n[ \t]*\{%-?\s*(block|include|if|for)\s")
_FEED = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>\s*<\?.*?\?>|\s*<!--.*?-->)*+\s*"
    rb"(?:<rss\s|<feed\s[^<>]*/Atom|<rdf:RDF\s[^<>]*purl\.org/rss/"
    rb'|\{[^\[]*"version"\s*:\s*"https?:[\\/]+jsonfeed\.org)',
    re.S,
)
_HEAD_BYTES = 4_096
# A menu's other text: the theme's, the name of a submenu, or a wildcard.
_PROSE = """.//text()[normalize-space()][not(
    ancestor::*[contains(' a h1 h2 h3 nav aside footer form script ', concat(' ', name(), ' '))]
    or ancestor::li[1][ul or ol or contains(., '*')]
)]"""


def is_html(file: str) -> bool:
    return file.lower().endswith(HTML_SUFFIXES)


def is_error_page(file: str) -> bool:
    return bool(_ERROR_PAGE.fullmatch(file))


def _is_any_error_page(file: str) -> bool:
    """In a tree of several versions or languages, each has its own error page."""
    return file.endswith("/404.html") or bool(_TRANSLATED_ERROR_PAGE.fullmatch(file))


def is_verification_file(file: str) -> bool:
    """What search consoles have people upload."""
    return bool(_VERIFICATION.fullmatch(file.rpartition("/")[2]))


def why_no_page(file: str, html: bytes) -> Objection | None:
    """Why a file of HTML, in UTF-8, is nothing that a visitor is meant to find."""
    if _is_any_error_page(file):
        return Reason.ERROR_PAGE, None
    kind = menu_or_feed(file, html) or _other_kind(file, html)
    return (Reason.NO_PAGE, kind) if kind else None


def is_feed_file(path: Path) -> bool:
    with path.open("rb") as stream:
        return bool(_FEED.match(stream.read(_HEAD_BYTES)))


def menu_or_feed(file: str, html: bytes, nav_file: str | None = None) -> str | None:
    """Which of the two a page is, if any. `nav_file` is the option of literate-nav."""
    if _FEED.match(html, 0, _HEAD_BYTES):
        return "a feed"
    name = file.removesuffix("/index.html").removesuffix(".html").rpartition("/")[2]
    # A section's own page can hold the menu too.
    is_nav_file = name != "index" and name in ("SUMMARY", nav_file and PurePosixPath(nav_file).stem)
    return "a menu" if is_nav_file and _is_list_of_links(html) else None


def _is_list_of_links(html: bytes) -> bool:
    # Imported here because few sites have such a file, and a plain build needs no lxml.
    from sitemapng.pages.content import main_content
    from sitemapng.pages.html import parse_html

    content = main_content(parse_html(html))
    return bool(content.xpath(".//li[not(ancestor::nav)]")) and not content.xpath(_PROSE)


def _other_kind(file: str, html: bytes) -> str | None:
    name = file.rpartition("/")[2]
    # Some services ask for a file that holds nothing but its own long name.
    is_token = len(name) > 24 and html.strip().decode(errors="replace") == name.partition(".")[0]
    if is_token or is_verification_file(file):
        return "a verification file"
    if not html or html.isspace():
        return "an empty file"
    if _SPHINX_INDEX.fullmatch(file) and _SPHINX_SCRIPT.search(html):
        return "a search or index page of Sphinx"
    if _TEMPLATE_START.match(html) or _LATE_TEMPLATE_START.match(html):
        return "a raw template"
    if _DOCUMENT.search(html):
        # In its body, a page can well quote a template.
        in_head = _TEMPLATE_IN_HEAD.search(html, 0, max(0, html.find(b"</head")))
        return "a raw template" if in_head else None
    if b"<script" in html.lower() and not _UNSEEN.sub(b"", html).strip():
        return "a fragment with nothing but scripts"
    return "a raw template" if _TEMPLATE_TAG.search(html) else None
