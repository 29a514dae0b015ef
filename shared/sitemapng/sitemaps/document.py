"""One sitemap file, in any format, as a stream of entries."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Literal
from xml.etree.ElementTree import Element, SubElement

from sitemapng.model.dates import AmbiguousDateError, parse_date
from sitemapng.model.display import for_display
from sitemapng.sitemaps import faults
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.nodes import Node, NodeBatch
from sitemapng.sitemaps.tree import Tree
from sitemapng.sitemaps.unpack import Unpacked

DocumentKind = Literal["urlset", "sitemapindex", "text", "feed"]

_KINDS: dict[str, DocumentKind] = {
    "urlset": "urlset",
    "sitemapindex": "sitemapindex",
    "rss": "feed",
    "feed": "feed",
}
_HTML = re.compile(
    r"(?>\s*(?:<\?.*?>|<!--.*?-->))*+\s*"
    r"<(!doctype\s+html|html|head|body|title|meta|script|h1|div|p|br|b|center|pre)[\s>/]",
    re.I | re.S,
)
_URL_LINE = re.compile(r"^[ \t]*https?://", re.I | re.M)


class Document:
    """Making one reads the start of the file. Both that and `entries` can raise a Fault."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.kind: DocumentKind = "text"
        self.root: Node | None = None
        self.namespace = self.first_comment = ""
        # What is wrong with the file and does not keep it from being read.
        self.flaws: list[Fault] = []
        self._text = Unpacked(chunks)
        pieces = iter(self._text)
        start = next(pieces)
        if _HTML.match(start):
            raise Fault("html-page", "it is an HTML page, such as an error page, not a sitemap")
        if start.lstrip().startswith("<"):
            self._batches = self._read_xml(start, pieces)
        elif _URL_LINE.search(start) or not start.strip():
            self._batches = _text_batches(chain([start], pieces))
        else:
            shown = for_display(start.strip().partition("\n")[0][:60])
            message = f"it is neither XML nor a list of URLs: it starts with '{shown}'"
            raise Fault("not-a-sitemap", message)

    @property
    def size(self) -> int:
        """The unpacked bytes that were read so far."""
        return self._text.size

    def entries(self) -> Iterator[Node]:
        return chain.from_iterable(map(NodeBatch.nodes, self.batches()))

    def batches(self) -> Iterator[NodeBatch]:
        """What stands below the root. A line of text or a feed's item comes as a `url`."""
        count = 0
        for batch in self._batches:
            room = faults.MAX_ENTRIES - count
            count += len(batch.entries)
            if entries := batch.entries[:room]:
                yield NodeBatch(entries, batch.lines)
            if count > faults.MAX_ENTRIES:
                message = f"it has over {faults.MAX_ENTRIES:,} entries, so the rest is not read"
                raise Fault("too-large", message, batch.lines[batch.entries[room]])
        if not count and self.kind == "text":
            raise Fault("empty", "the file is empty")

    def _read_xml(self, start: str, pieces: Iterator[str]) -> Iterator[NodeBatch]:
        xml = start.lstrip(" \t\n")
        if xml != start and re.match(r"<\?xml\s", xml):
            self.flaws.append(
                Fault("malformed", "there is white space before the XML declaration", 1)
            )
        tree = Tree(chain([xml], pieces), start.count("\n", 0, len(start) - len(xml)))
        batches = iter(tree)
        batches = chain([next(batches)], batches)
        self.root = root = tree.root
        if root.name not in _KINDS:
            message = f"its root is <{for_display(root.name)}>, not <urlset> or <sitemapindex>"
            raise Fault("not-a-sitemap", message, root.line)
        self.kind = _KINDS[root.name]
        self.namespace, self.first_comment = tree.namespace, tree.first_comment
        if tree.encoding and tree.encoding.lower() != "utf-8":
            self.flaws.append(Fault("encoding", f"it declares the encoding {tree.encoding}", 1))
        return map(_feed_batch, batches) if self.kind == "feed" else batches


def _add_url(batch: NodeBatch, line: int, **values: str) -> None:
    batch.entries.append(url := Element("url"))
    batch.lines[url] = line
    for name, text in values.items():
        child = SubElement(url, name)
        child.text, batch.lines[child] = text, line


def _text_batches(pieces: Iterable[str]) -> Iterator[NodeBatch]:
    number, rest = 1, ""
    for piece in chain(pieces, ["\n"]):
        whole, newline, rest = (rest + piece).rpartition("\n")
        if whole.strip():
            batch = NodeBatch([], {})
            for at, line in enumerate(whole.split("\n"), number):
                if line.strip():
                    _add_url(batch, at, loc=line)
            yield batch
        number += whole.count("\n") + len(newline)
        if len(rest) > faults.MAX_VALUE_LENGTH:
            raise Fault("too-large", "a line is over 1 MiB, so the rest is not read", number)


def _feed_batch(items: NodeBatch) -> NodeBatch:
    """The protocol takes an RSS or Atom feed as a sitemap, for its links and dates."""
    batch = NodeBatch([], {})
    for item in items.nodes():
        links = [
            link.get("href", link.text or "")
            for link in item.element.findall("link")
            if link.get("rel", "alternate") == "alternate"
        ]
        if links and item.name in ("item", "entry"):
            values = {"loc": links[0]}
            date = item.value("updated") or item.value("modified") or item.value("pubDate")
            with suppress(ValueError, AmbiguousDateError):
                values["lastmod"] = parse_date(date)
            _add_url(batch, item.line, **values)
    return batch
