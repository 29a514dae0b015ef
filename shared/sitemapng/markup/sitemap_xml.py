"""Sitemap XML, built from escaped strings: three times as fast as an XML library."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Self

from sitemapng.fields.elements import escape, escaped_urls
from sitemapng.fields.table import EXTENSIONS, NAMESPACE, XML_FIELDS
from sitemapng.model import limits
from sitemapng.model.batch import Batch
from sitemapng.model.entry import Entry
from sitemapng.sitemaps.own_files import BUILT_ONLY, INCLUDED, mark
from sitemapng.storage.view import EntryView


class Elements:
    """The `url` elements of one file, and the extensions that they use."""

    def __init__(self) -> None:
        self.xml = bytearray()
        self.extensions: set[str] = set()

    @classmethod
    def of(cls, batch: Batch, *, news: bool = False) -> Self:
        elements = cls()
        parts = [repeat("<url><loc>"), escaped_urls(batch["url"]), repeat("</loc>")]
        for name, xml in XML_FIELDS.items():
            # News goes into separate files.
            if name in batch.columns and (news or name != "news"):
                parts.append(part := xml.write(batch[name]))
                if xml.namespace and any(part):
                    elements.extensions.add(xml.namespace[0])
        rows = zip(*parts, repeat("</url>\n"), strict=False)
        elements.xml += "".join(chain.from_iterable(rows)).encode()
        return elements

    def extend(self, other: "Elements") -> None:
        self.xml += other.xml
        self.extensions |= other.extensions


def whole_file(
    name: str, entries: EntryView | Sequence[Entry], styles: Sequence[str], max_urls: int
) -> bytearray | None:
    """A flat sitemap, if one file can hold the entries."""
    if len(entries) > max_urls:
        return None
    content = urlset_of(
        name, entries.batches() if isinstance(entries, EntryView) else [Batch.of(entries)], styles
    )
    return content if len(content) <= limits.MAX_BYTES else None


def urlset_of(name: str, batches: Iterable[Batch], styles: Sequence[str] = ()) -> bytearray:
    body, all_built = Elements(), True
    for batch in batches:
        body.extend(Elements.of(batch))
        all_built = all_built and all(batch["filename"])
    return urlset(name, body, styles, BUILT_ONLY if all_built else "")


def urlset(name: str, body: Elements, styles: Sequence[str] = (), note: str = "") -> bytearray:
    """Make a whole file of `body`, in place. It declares only the extensions that it uses."""
    used = [prefix for prefix in EXTENSIONS if prefix in body.extensions]
    declared = "".join(f' xmlns:{prefix}="{EXTENSIONS[prefix]}"' for prefix in used)
    body.xml[:0] = f'{_prolog(name, styles, note)}<urlset xmlns="{NAMESPACE}"{declared}>\n'.encode()
    body.xml += b"</urlset>\n"
    return body.xml


def sitemapindex(
    name: str,
    parts: Iterable[tuple[str, str | None]],
    stylesheets: Sequence[str] = (),
    included: Sequence[str] = (),
) -> bytes:
    """An index of our files, as (URL, newest date) pairs, and of sitemaps that others write."""
    body = "".join(
        f"<sitemap><loc>{escape(url)}</loc>"
        f"{f'<lastmod>{lastmod}</lastmod>' if lastmod else ''}</sitemap>\n"
        for url, lastmod in parts
    )
    if included:
        body += f"{INCLUDED}\n"
        body += "".join(f"<sitemap><loc>{escape(url)}</loc></sitemap>\n" for url in included)
    start = f'{_prolog(name, stylesheets)}<sitemapindex xmlns="{NAMESPACE}">\n'
    return f"{start}{body}</sitemapindex>\n".encode()


def _prolog(name: str, stylesheets: Sequence[str], note: str = "") -> str:
    styles = "".join(
        f'<?xml-stylesheet type="text/{href.rpartition(".")[2]}" href="{escape(href)}"?>\n'
        for href in stylesheets
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!--{mark(name)}{note}-->\n{styles}'
