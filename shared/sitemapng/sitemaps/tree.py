"""XML as a stream of small trees, one for each entry.

This uses expat, whose handlers can stop at a DTD. It is fed a little at a time, so that an
endless entry is refused before it takes memory.
"""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sitemapng.fields.table import EXTENSIONS
from sitemapng.sitemaps import faults
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.nodes import Node, NodeBatch, children_of

PREFIXES = {uri: prefix for prefix, uri in EXTENSIONS.items()}
_FEED_LENGTH = 1 << 15
_MAX_DEPTH = 32
_MAX_NAMES = 10_000
_MAX_STRAY_TEXT = 4_096


class _Tags(dict[str, str]):
    """Our tag for each name that expat gives, whatever prefix the file has."""

    namespace = ""

    def __missing__(self, expanded: str) -> str:
        if len(self) > _MAX_NAMES:
            raise _too_large("it has too many kinds of element")
        uri, _, name = expanded.rpartition(" ")
        # The root's namespace counts as the right one, so that a wrong one is a single finding.
        if uri != self.namespace:
            name = f"{PREFIXES[uri]}:{name}" if uri in PREFIXES else f"{{{uri}}}{name}"
        self[expanded] = name
        return name


class Tree:
    """Yields the entries in batches. With the first, which may be empty, `root` is known."""

    # It has no children, and its text is what stands between the entries.
    root: Node

    def __init__(self, pieces: Iterable[str], lines_skipped: int = 0) -> None:
        self.encoding: str | None = None
        self.first_comment = ""
        self._pieces = pieces
        self._lines_skipped = lines_skipped
        self._tags = _Tags()
        self._lines: dict[Element, int] = {}
        self._earlier_elements = self._value_length = 0
        self._builder = TreeBuilder()
        self._document = self._builder.start("", {})
        self._parser = parser = expat.ParserCreate(namespace_separator=" ", intern=None)
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.StartDoctypeDeclHandler = self._doctype
        parser.CommentHandler = self._comment
        parser.StartElementHandler = self._start_root
        parser.CharacterDataHandler = self._builder.data
        parser.EndElementHandler = self._builder.end

    @property
    def namespace(self) -> str:
        return self._tags.namespace

    def __iter__(self) -> Iterator[NodeBatch]:
        position = waiting = 0
        for piece in self._pieces:
            for start in range(0, len(piece), _FEED_LENGTH):
                yield from self._feed(text := piece[start : start + _FEED_LENGTH])
                # expat reads an unfinished tag or comment again with every feed.
                waiting = waiting + len(text) if self._parser.CurrentByteIndex <= position else 0
                position = max(position, self._parser.CurrentByteIndex)
                if waiting > 2 * faults.MAX_VALUE_LENGTH:
                    raise _too_large("a tag or comment is over 2 MiB")
        yield from self._feed("", final=True)

    def _feed(self, text: str, *, final: bool = False) -> Iterator[NodeBatch]:
        fault, known = None, len(self._lines)
        try:
            self._parser.Parse(text, final)
        except expat.ExpatError as error:
            cause = "it ends too early" if final else expat.ErrorString(error.code)
            message = f"it is not well-formed XML at column {error.offset + 1}: {cause}"
            fault = Fault("malformed", message, error.lineno + self._lines_skipped)
        except Fault as error:
            fault = error
            fault.line = self._parser.CurrentLineNumber + self._lines_skipped
        # Only a text that has filled a whole feed needs measuring.
        if len(self._lines) == known:
            self._parser.CharacterDataHandler = self._long_text
        else:
            self._parser.CharacterDataHandler, self._value_length = self._builder.data, 0
        if len(self._document):
            # The entries before a fault are good.
            yield from self._take_entries(is_end=final or fault is not None)
        if fault:
            raise fault

    def _take_entries(self, *, is_end: bool) -> Iterator[NodeBatch]:
        root, lines = self._document[0], self._lines
        # Where a new element lands shows whether the last entry was closed.
        probe = self._builder.start("", {}) if is_end else None
        holders = root[:] if root.tag == "rss" else [root]
        entries = children_of(holders)
        is_open = bool(entries) and (probe is None or probe in entries[-1].iter())
        whole = entries[:-1] if is_open else entries
        self._note_stray_text([root.text, *[entry.tail for entry in whole]])
        count, fault = self._count_within_limits(entries)
        if whole:
            root.text = None
            for holder in holders:
                del holder[: -1 if is_open and holder[-1:] == entries[-1:] else None]
            del root[:-1]
            still_open = entries[-1].iter() if is_open and not is_end else ()
            self._note_lines_in({element: lines[element] for element in still_open})
            self._earlier_elements += len(lines) - len(self._lines)
        yield NodeBatch(whole[:count], lines)
        if fault:
            raise fault

    def _count_within_limits(self, entries: list[Element]) -> tuple[int, Fault | None]:
        count, room = len(self._lines), faults.MAX_ELEMENTS - self._earlier_elements
        if count > min(room, faults.MAX_ELEMENTS_IN_AN_ENTRY) or _are_too_deep(entries, count):
            for at, entry in enumerate(entries):
                size, line = len(list(entry.iter())), self._lines.get(entry)
                if size > faults.MAX_ELEMENTS_IN_AN_ENTRY or _are_too_deep([entry], size):
                    return at, _too_large("an entry has too many elements", line)
                if line and (room := room - size) < 0:
                    return at, _too_large("it has too many elements", line)
        return len(entries), None

    def _note_stray_text(self, texts: list[str | None]) -> None:
        root = self.root.element
        stray = "".join(text for text in dict.fromkeys(texts) if text and text.strip(" \t\n"))
        if stray and stray not in (root.text or ""):
            root.text = f"{root.text or ''}{stray}"[:_MAX_STRAY_TEXT]

    def _note_lines_in(self, lines: dict[Element, int]) -> None:
        parser, build, tags = self._parser, self._builder.start, self._tags
        skipped = self._lines_skipped

        # The only Python that runs for each element.
        def start(name: str, attributes: dict[str, str]) -> None:
            lines[build(tags[name], attributes)] = parser.CurrentLineNumber + skipped

        self._lines, parser.StartElementHandler = lines, start

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        self._tags.namespace = name.rpartition(" ")[0]
        self._builder.start(self._tags[name], {})
        line = self._parser.CurrentLineNumber + self._lines_skipped
        self.root = Node(Element(self._tags[name], attributes), line)
        self._note_lines_in({})

    def _long_text(self, text: str) -> None:
        if text.strip(" \t\n") or len(text) < _MAX_STRAY_TEXT:
            self._value_length += len(text.strip(" \t\n"))
            if self._value_length > faults.MAX_VALUE_LENGTH:
                raise _too_large("a value is over 1 MiB")
            self._builder.data(text)

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self.encoding = encoding

    def _doctype(self, name: str, system: str | None, public: str | None, subset: bool) -> None:
        if system or public or subset:
            raise Fault("doctype", "it has a DOCTYPE (DTD), which sitemapng does not read")

    def _comment(self, text: str) -> None:
        self.first_comment = self.first_comment or text


def _are_too_deep(level: list[Element], count: int) -> bool:
    """`count` is at least the number of these elements and of all below them."""
    for depth in range(1, _MAX_DEPTH + 1):
        count -= len(level)
        children = sum(map(len, level))
        # Even one inside the other, the rest would be too few.
        if not children or depth + 1 + count - children <= _MAX_DEPTH:
            return False
        level = children_of(level)
    return True


def _too_large(cause: str, line: int | None = None) -> Fault:
    return Fault("too-large", f"{cause}, so the rest is not read", line)
