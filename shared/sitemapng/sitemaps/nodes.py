"""The entries of a sitemap as elements. A tag is `loc`, `image:loc` or `{uri}name`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from xml.etree.ElementTree import Element

from msgspec import Struct

from sitemapng.fields.elements import value_of

# A slice is twice as fast as iterating over an element.
_all_children = itemgetter(slice(None))


class Node(Struct, gc=False):
    """One element, and the line on which it starts."""

    element: Element
    line: int

    @property
    def name(self) -> str:
        return self.element.tag

    def value(self, name: str) -> str | None:
        return value_of(self.element, name)


class NodeBatch(Struct):
    """Some hundred entries. Work on all of them at once stays in C."""

    entries: list[Element]
    # Of the entries and of all that is in them.
    lines: dict[Element, int]

    def nodes(self) -> Iterator[Node]:
        return map(Node, self.entries, map(self.lines.__getitem__, self.entries))


def texts_of(elements: Iterable[Element]) -> list[str]:
    return [element.text or "" for element in elements]


def children_of(elements: Iterable[Element]) -> list[Element]:
    return list(chain.from_iterable(map(_all_children, elements)))
