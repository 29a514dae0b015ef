"""The table of the fields that a row can have.

To add a field, give `Entry` an attribute and add a line here. Lists, queries, page metadata, the
XML and JSON Lines writers, the `sitemap` provider and scans all follow this table.
"""

from typing import Any
from xml.etree.ElementTree import Element

from msgspec import Struct, to_builtins

from sitemapng.fields import cleaners, elements
from sitemapng.fields.columns import Cleaner, each
from sitemapng.model import values
from sitemapng.model.entry import Entry
from sitemapng.model.languages import clean_language


class Field(Struct, frozen=True):
    """One attribute of `Entry` that users can set."""

    name: str
    clean: Cleaner
    # How it is written to the XML and read back. With None, it stays out of the XML.
    in_xml: elements.Xml | None = None
    # Whether a page can set it in its metadata, under `sitemap`.
    in_metadata: bool = False
    # Further names for its column, in lower case and without spaces.
    aliases: tuple[str, ...] = ()
    # What metadata and messages call it, if not by its name.
    label: str | None = None


# They are cleaned and written in this order, which is that of the sitemap's schema.
FIELDS = (
    Field("enabled", cleaners.enabled, in_metadata=True),
    Field("lastmod", cleaners.past_dates, elements.LASTMOD, True, ("lastmodified",)),
    Field(
        "changefreq",
        each(values.clean_changefreq),
        elements.element("changefreq"),
        True,
        ("changefrequency",),
    ),
    Field("priority", each(values.clean_priority), elements.element("priority"), in_metadata=True),
    Field("filename", each(values.clean_text)),
    Field("content_type", each(values.clean_text)),
    Field("added", cleaners.past_dates),
    # A page can well be titled NULL or NaN.
    Field("title", each(values.clean_text, empty=frozenset({"", "#N/A"}))),
    Field(
        "group", each(values.clean_section), in_metadata=True, aliases=("section",), label="section"
    ),
    Field("robots", each(values.clean_robots, empty=values.EMPTY_WISHES)),
    Field("size", each(values.clean_count)),
    Field("content_hash", each(values.clean_text)),
    Field("id", cleaners.ids),
    Field("lang", each(clean_language), aliases=("language", "locale")),
    Field("alternates", cleaners.alternates, elements.ALTERNATES),
    Field("images", cleaners.images, elements.IMAGES, in_metadata=True),
    Field("videos", cleaners.videos, elements.VIDEOS, in_metadata=True),
    Field("news", cleaners.news, elements.NEWS, in_metadata=True),
)
# `url` is not in the table, because a row without a usable URL is dropped.
ROW_FIELDS = ("url", *(field.name for field in FIELDS))
XML_FIELDS = {field.name: field.in_xml for field in FIELDS if field.in_xml}
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
# The URI of each extension, by its prefix.
EXTENSIONS = dict(xml.namespace for xml in XML_FIELDS.values() if xml.namespace)


def row_of(entry: Entry) -> dict[str, Any]:
    """An entry's fields as plain values."""
    return {name: to_builtins(getattr(entry, name)) for name in ROW_FIELDS}


def row_in(url: Element) -> dict[str, Any]:
    """The fields of a `url` element, as the file spells them."""
    found = {name: xml.read(url) for name, xml in XML_FIELDS.items()}
    return {"url": elements.value_of(url, "loc") or ""} | {k: v for k, v in found.items() if v}
