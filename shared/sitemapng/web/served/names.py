"""The file names that the server answers for, and the sections that they can belong to."""

import re
from collections.abc import Sequence

from sitemapng.contracts import ProviderInstance
from sitemapng.model.values import clean_section

# All that the XML writer can name. It has no groups, so that a router can embed it.
FILE_NAME = (
    r"sitemap(?:\.xml|\.[a-z0-9_-]{1,100}(?:\.[01]{1,32})?\.xml(?:\.gz)?"
    r"|-news(?:-[0-9]{1,5})?\.xml|-style\.css)"
)
is_file_name = re.compile(FILE_NAME).fullmatch

_CONTENT_TYPES = {
    "xml": "application/xml",
    "gz": "application/gzip",
    "css": "text/css; charset=utf-8",
}
_NUMBER = re.compile(r"-[0-9]+$")


def content_type(name: str) -> str:
    return _CONTENT_TYPES[name.rpartition(".")[2]]


def is_for_all_sections(name: str) -> bool:
    """The index, and the news and styles that it brings with it."""
    return name == "sitemap.xml" or name.startswith("sitemap-")


def possible_sections(name: str) -> set[str]:
    """`sitemap.shop-2.xml` is of the section `shop-2`, or a bucket of `shop`."""
    middle = name.split(".")[1]
    without_one = _NUMBER.sub("", middle)
    return {middle, without_one, _NUMBER.sub("", without_one)}


def providers_for(name: str, sources: Sequence[ProviderInstance]) -> frozenset[str]:
    """All, except those that are isolated in another section than the file's."""
    sections = possible_sections(name)
    return frozenset(
        source.name
        for source in sources
        if not source.common.isolated
        or is_for_all_sections(name)
        or clean_section(source.common.section) in sections
    )
