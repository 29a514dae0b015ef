"""What it means that a page has changed, for the ledger and for two versions of a source.

Ledgers store these hashes, so a change to what they cover needs a new ledger format.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import IO, ClassVar

from lxml import etree

from sitemapng.model.entry import Entry
from sitemapng.model.notes import Notes
from sitemapng.pages.html import Element

# Documentation tools use the element for the author's own notes. Any other is the theme's.
_NOTE = re.compile(r"note|admonition|callout|starlight-aside|\btopic\b")
_HAS_CONTENT = etree.XPath("boolean(normalize-space() or descendant::img)")
_MEDIA = ("img", "video", "audio", "source", "iframe", "embed", "object")
_DESCRIPTION = etree.XPath("string(head/meta[@name='description']/@content)", smart_strings=False)
# What servers and builds put into a link anew each time.
_PASSING = re.compile(
    r"[?&;](?:\w*(?:sess|token|nonce|csrf)\w*|sid|utm_\w+|[0-9a-f]{32})=[^&#\n]*"
    r"|(?<=/email-protection)#\w+",
    re.I,
)
_CACHE_BUSTER = re.compile(r"(\.(?:png|jpe?g|gif|svg|webp|avif|mp[34]|webm))\?.*", re.I)
_TITLE_SEPARATOR = re.compile(r" (?:[-|\u00b7\u00bb\u2013\u2014\u2022]|::) ")
# The rest of what Python calls white space, by its first byte in UTF-8.
_WIDE_SPACES = {
    b"\xc2": re.compile(rb"\xc2[\x85\xa0]"),
    b"\xe1": re.compile(rb"\xe1\x9a\x80"),
    b"\xe2": re.compile(rb"\xe2(?:\x80[\x80-\x8a\xa8\xa9\xaf]|\x81\x9f)"),
    b"\xe3": re.compile(rb"\xe3\x80\x80"),
}
# These read what lxml has written, in which no attribute's value holds a `>`.
_ANY_TAG = re.compile(rb"<[^>]*>")
_CELL_OR_START = re.compile(rb'<(?:t[dh]\b|ol\b[^>]*? start="(?!1")(\d+)")[^>]*>')
_BLOCK_TAG = re.compile(
    rb"</?(?:p|li|div|h\d|[bh]r|pre|[uod]l|d[dt]|t[dhr]|table|blockquote|section|article|aside"
    rb"|header|main|figure|figcaption|caption|details|summary|label|option|address)\b[^>]*>"
)
# A browser drops a line break between two characters of a script that has no spaces.
_BETWEEN_UNSPACED = re.compile(rb"(?<=[\xe3-\xe9\xef][\x80-\xbf]{2}) (?=[\xe3-\xe9\xef])")
_TAG = re.compile(r"<[^>]*>")
_CHUNK_BYTES = 1 << 20


class OlderHashes(Notes, omit_defaults=True):
    """Those by which the ledgers of earlier releases know a page."""

    key: ClassVar[str] = "hashes"

    # Format 1 hashed only the text, and format 2 a listing's line numbers too.
    text: str | None = None
    numbered: str | None = None
    # Of a text file with Windows' line endings.
    crlf: str | None = None


def hash_content(entry: Entry, content: Element, line_numbers: list[Element]) -> None:
    """`content` is all that a host rendered, or part of a themed page, which loses its asides."""
    of_text = _text_hash(content)
    OlderHashes.on(entry).text = of_text.hexdigest()
    head = [entry.title or ""]
    if content.getparent() is not None:
        page = content.getroottree().getroot()
        head = [_own_title(page), str(_DESCRIPTION(page))]
        if asides := [aside for aside in content.iter("aside") if _is_of_the_theme(aside)]:
            for aside in asides:
                aside.clear(keep_tail=True)
            of_text = _text_hash(content)
    title = " ".join(" ".join(head).split())
    entry.content_hash = _whole_hash(of_text, title, content, entry.url)
    if line_numbers:
        for element in line_numbers:
            element.clear(keep_tail=True)
        OlderHashes.on(entry).numbered = entry.content_hash
        entry.content_hash = _whole_hash(_text_hash(content), title, content, entry.url)
    # Ledgers of format 3 know a page by the part before the dot.
    entry.content_hash += f".{_spacing_hash(content)}"


def hash_file(entry: Entry, stream: IO[bytes]) -> None:
    """For a file that is no page. The line endings of text do not count: git changes them."""
    as_it_is, with_lf, with_crlf = (blake2b(digest_size=12) for _ in range(3))
    is_text = True
    while chunk := stream.read(_CHUNK_BYTES):
        if chunk.endswith(b"\r"):
            chunk += stream.read(1)
        as_it_is.update(chunk)
        if is_text := is_text and b"\0" not in chunk:
            with_lf.update(chunk.replace(b"\r\n", b"\n"))
            with_crlf.update(chunk.replace(b"\n", b"\r\n"))
    entry.content_hash = (with_lf if is_text else as_it_is).hexdigest()
    if is_text:
        has_crlf = as_it_is.digest() != with_lf.digest()
        OlderHashes.on(entry).crlf = (as_it_is if has_crlf else with_crlf).hexdigest()


def add_description(entry: Entry, description: str) -> None:
    """For a page whose description stands in its metadata, and not in its content."""
    if entry.content_hash and (words := _TAG.sub("", description).split()):
        text, dot, spacing = entry.content_hash.partition(".")
        entry.content_hash = _digest(text, *words) + dot + spacing
        older = OlderHashes.on(entry)
        older.numbered = older.numbered and _digest(older.numbered, *words)


def _text_hash(content: Element) -> blake2b:
    text = etree.tostring(content, method="text", encoding="utf-8", with_tail=False)
    # As bytes, it is several times as fast as with `str.split`.
    text = _with_ascii_spaces(text).translate(None, b" \t\n\v\f\r\x1c\x1d\x1e\x1f")
    return blake2b(text, digest_size=12)


def _spacing_hash(content: Element) -> str:
    """Where words and cells end, which minifying or indenting a page does not change."""
    markup = etree.tostring(content, method="html", encoding="utf-8", with_tail=False)
    markup = _BLOCK_TAG.sub(b" ", _CELL_OR_START.sub(rb" |\1 ", markup))
    text = b" ".join(_with_ascii_spaces(_ANY_TAG.sub(b"", markup)).split())
    text = text if text.isascii() else _BETWEEN_UNSPACED.sub(b"", text)
    return blake2b(text, digest_size=4).hexdigest()


def _with_ascii_spaces(text: bytes) -> bytes:
    for first, space in _WIDE_SPACES.items():
        text = space.sub(b" ", text) if first in text else text
    return text


def _whole_hash(of_text: blake2b, title: str, content: Element, url: str) -> str:
    links, media = _targets(list(_links(content)), url), _targets(list(_media(content)), url)
    parts = ("", title, links, media, *map(_code, content.iter("pre")))
    of_text.update("\0".join(parts).encode(errors="replace"))
    return of_text.hexdigest()


def _digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=12).hexdigest()


def _text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def _code(block: Element) -> str:
    return "\n".join(map(str.rstrip, _text(block).splitlines())).strip("\n")


def _is_of_the_theme(aside: Element) -> bool:
    return not _NOTE.search(f"{aside.get('class')} {aside.get('role')}")


def _own_title(page: Element) -> str:
    """A theme adds the site's name, and often its version, to every page's title."""
    parts = _TITLE_SEPARATOR.split(" ".join((page.findtext("head/title") or "").split()))
    if len(parts) > 1:
        headings = (" ".join(_text(heading).split()) for heading in page.iter("h1"))
        # The first heading of some themes is the site's name.
        if named := [heading for heading in headings if heading in parts]:
            return named[-1] if parts[0] not in named else parts[0]
    return " ".join(parts[:-1] or parts)


def _links(content: Element) -> Iterator[str]:
    for link in content.iterdescendants("a"):
        # A link with no text is an icon or an anchor.
        has_content = (link.text or "").strip() or _HAS_CONTENT(link)
        if has_content and (target := link.get("href")) is not None:
            # These classes wrap a heading or an image in a link.
            names = link.get("class") or ""
            if not ("toclink" in names or "glightbox" in names):
                yield target


def _media(content: Element) -> Iterator[str]:
    for tag in content.iter(_MEDIA):
        # A lazy loader moves the address, and leaves a placeholder.
        source = tag.get("data-src") or tag.get("src") or tag.get("data") or tag.get("srcset")
        yield _CACHE_BUSTER.sub(r"\1", source or "")
        yield " ".join(tag.get("alt", "").split())


def _targets(links: list[str], url: str) -> str:
    """Links to the page's own site are made relative, so that a site can move."""
    lines = "\n" + "\n".join(links)
    parts = url.split("/")
    for depth, end in enumerate(range(len(parts) - 1, 2, -1)):
        lines = lines.replace("\n" + "/".join(parts[:end]) + "/", "\n" + "../" * depth)
    return _PASSING.sub("", lines) if "=" in lines or "/email-" in lines else lines
