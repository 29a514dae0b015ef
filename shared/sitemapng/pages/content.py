"""The main content of a page: the part that its author wrote."""

import re
from typing import Any

from lxml import etree

from sitemapng.model.entry import Entry
from sitemapng.model.limits import MAX_IMAGES
from sitemapng.model.urls import link_from
from sitemapng.pages.hashing import hash_content
from sitemapng.pages.html import Element, parse_html

# Selecting the attribute and stepping up is eight times as fast as testing each element.
_MAIN_CONTENT = [
    etree.XPath(path)
    for path in (
        "descendant::*/@data-md-component[.='content']/..",
        "descendant::main | descendant::*/@role[.='main']/..",
        "descendant::*/@id[.='content']/..",
        "descendant::article[last() = 1]",
        "body",
    )
]
# What themes put inside the main content: navigation, permalinks, "last updated" lines.
_FURNITURE_TAGS = ("script", "style", "template", "nav", "footer")
_FURNITURE_CLASS = re.compile(
    "headerlink|md-source-file|md-sidebar|md-feedback|git-revision-date|emoji"
)
# The classes of Pygments, Hugo and Jekyll for the line numbers of a listing.
_LINE_NUMBERS = {"linenos", "lineno", "linenos special", "ln", "lnt"}
_CLASSES = etree.XPath("descendant::*/@class")
# Where a script loads images late, `src` holds only a placeholder.
_SOURCE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "data-srcset", "src", "srcset")
_MAX_SRCSET = 20_000
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|\s+,|\s*$)")


def main_content(page: Element) -> Element:
    """The part of a themed page that its author wrote, as far as the markup tells."""
    for path in _MAIN_CONTENT:
        if found := path(page):
            content: Element = found[0]
            return content
    return page


def article_of(page: Element) -> str:
    """The HTML of a themed page's own part. This edits `page`."""
    content = main_content(page)
    for element in _furniture(content, _CLASSES(content)):
        element.clear(keep_tail=True)
    return etree.tostring(content, method="html", encoding=str, with_tail=False)


def describe_article(entry: Entry, html: str, *, images: bool) -> None:
    """Hash and images from what the host rendered, before any theme touched it."""
    describe_content(entry, parse_html(f"<div>{html}</div>"), entry.url, images=images)


def describe_page(entry: Entry, page: Element, base: str, *, images: bool) -> None:
    """Hash and images from a themed page."""
    describe_content(entry, main_content(page), base, images=images)


def describe_content(entry: Entry, content: Element, base: str, *, images: bool) -> None:
    """Set the content's hashes and, on request, its images. This edits `content`."""
    classes = _CLASSES(content)
    for element in _furniture(content, classes):
        element.clear(keep_tail=True)
    if images:
        sources = (link_from(base, _image_source(image)) for image in content.iter("img"))
        entry.images = tuple(dict.fromkeys(filter(None, sources)))[:MAX_IMAGES]
    hash_content(entry, content, [each.getparent() for each in classes if each in _LINE_NUMBERS])


def _furniture(content: Element, classes: list[Any]) -> list[Element]:
    found = list(content.iterdescendants(_FURNITURE_TAGS))
    if content.tag == "body":
        found += content.iterchildren("header", "aside")
    return found + [each.getparent() for each in classes if _FURNITURE_CLASS.search(each)]


def _image_source(image: Element) -> str | None:
    for name in _SOURCE_ATTRIBUTES:
        if (value := image.get(name, "").strip()) and not value.startswith("data:"):
            if not name.endswith("srcset"):
                return value
            sizes = {url: float(size or 1) for url, size in _CANDIDATE.findall(value[:_MAX_SRCSET])}
            return max(sizes, key=sizes.__getitem__, default=None)
    return None
