"""Visit each file of a source once, through its indexes. A broken file is a value."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct

from sitemapng.model.display import for_display
from sitemapng.model.urls import UrlError, clean_url, origin_of
from sitemapng.net.robots import ROBOTS_NAME
from sitemapng.sitemaps import faults
from sitemapng.sitemaps.discovery import RemoteSource, SitemapSource
from sitemapng.sitemaps.document import Document
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.nodes import Node, NodeBatch
from sitemapng.sitemaps.opener import HttpFault, Location, Root
from sitemapng.sitemaps.own_files import included_by_index

_STAND_INS = ("html-page", "not-a-sitemap", "redirected-away")


class BrokenFile(Struct, frozen=True):
    """A file that was not read to its end. For one that an index names, `url` is that name."""

    code: str
    message: str
    file: str
    line: int | None = None
    url: str | None = None

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return ": ".join(for_display(part) for part in (where, self.url, self.message) if part)


class Mention(Struct, frozen=True):
    """Where an index names a file."""

    file: str
    line: int
    url: str


class Visit:
    """One open file. Read its entries, or close its batches, before the walk goes on."""

    def __init__(
        self, place: Location, document: Document, root: Root, mention: Mention | None
    ) -> None:
        self.file = str(place)
        self.document = document
        self.root = root
        self.mention = mention
        self.fault: Fault | None = None
        self.named: list[Mention] = []
        self.batches = self._read()

    @property
    def entries(self) -> Iterator[Node]:
        return chain.from_iterable(map(NodeBatch.nodes, self.batches))

    def _read(self) -> Generator[NodeBatch, None, None]:
        is_index = self.document.kind == "sitemapindex"
        try:
            for batch in self.document.batches():
                for node in batch.nodes() if is_index else ():
                    if node.name == "sitemap":
                        self.named.append(Mention(self.file, node.line, node.value("loc") or ""))
                yield batch
                if len(self.named) > faults.MAX_FILES:
                    return
        except Fault as fault:
            self.fault = fault


Step = Visit | BrokenFile


class Walk:
    """Iterate for the source's own roots; `more` goes on with further ones."""

    def __init__(self, source: SitemapSource, skip: Iterable[str] = ()) -> None:
        self._source = source
        self._skip = set(skip)
        self._seen: set[Location] = set()
        self._named = 0

    def __iter__(self) -> Iterator[Step]:
        found: set[str] = set()
        doubts = []
        for root in self._source.roots:
            name = str(root.place)
            # The gzipped copy of a file that was read adds nothing.
            if root.announced in self._skip or (root.guessed and name.removesuffix(".gz") in found):
                continue
            for step in self._visit(root.place, root, None, ()):
                if isinstance(step, _Absent):
                    doubts += step.doubts
                else:
                    found.add(name)
                    yield step
        source = self._source
        if isinstance(source, RemoteSource) and source.is_site and source.robots_failure:
            robots = f"{origin_of(source.folder)}/{ROBOTS_NAME}"
            yield BrokenFile("unreadable", source.robots_failure.cause, robots)
        elif not found:
            yield self._nothing_found(doubts)

    def more(self, path: Path) -> Iterator[Step]:
        for step in self._visit(path, Root(path), None, ()):
            if not isinstance(step, _Absent):
                yield step

    def has_seen(self, place: Location) -> bool:
        return _key(place) in self._seen

    def _nothing_found(self, doubts: list[BrokenFile]) -> BrokenFile:
        for doubt in doubts:
            if doubt.file.endswith("/sitemap.xml"):
                return doubt
        return BrokenFile("no-sitemap", "there is no sitemap", self._source.name)

    def _visit(
        self, place: Location, root: Root, mention: Mention | None, above: tuple[Location, ...]
    ) -> Generator["Step | _Absent", None, None]:
        if self.has_seen(place):
            return
        self._seen.add(_key(place))
        with closing(self._source.opener.chunks(place)) as chunks:
            try:
                visit = Visit(place, Document(chunks), root, mention)
            except Fault as fault:
                broken = _broken(fault, str(place), mention)
                if mention is None and root.guessed and _suggests_absence(fault, place):
                    self._seen.remove(_key(place))
                    yield _Absent([] if fault.code == "file-missing" else [broken])
                else:
                    yield broken
                return
            yield visit
            for _ in visit.batches:
                pass
        if visit.fault:
            yield _broken(visit.fault, visit.file, None)
        yield from self._descend(visit, (*above, _key(place)))

    def _descend(self, index: Visit, above: tuple[Location, ...]) -> Iterator["Step | _Absent"]:
        if not index.named:
            return
        self._named += len(index.named)
        if self._named > faults.MAX_FILES:
            message = f"the indexes name over {faults.MAX_FILES:,} files, so these are not read"
            yield BrokenFile("too-many-files", message, index.file)
            return
        if len(above) > faults.MAX_INDEX_DEPTH:
            message = (
                f"it is nested inside {faults.MAX_INDEX_DEPTH} indexes, so its files are not read"
            )
            yield BrokenFile("too-deep", message, index.file)
            return
        urls = {}
        for mention in index.named:
            with suppress(UrlError):
                urls[mention] = clean_url(mention.url)
        places = dict(zip(urls, self._source.locate(list(urls.values())), strict=True))
        # Another program serves these, so a folder need not hold them.
        own = above[-1]
        included = included_by_index(own, own.name) if isinstance(own, Path) else ()
        for mention in index.named:
            place = places.get(mention) or Fault("not-followed", "it is not a full http(s) URL")
            if isinstance(place, Fault) and mention.url in included:
                continue
            if not isinstance(place, Fault) and _key(place) in above:
                place = Fault("index-loop", "the index leads back to itself")
            if isinstance(place, Fault):
                yield BrokenFile(place.code, place.message, mention.file, mention.line, mention.url)
            else:
                yield from self._visit(place, index.root, mention, above)


class _Absent(Struct, frozen=True):
    """A guessed file that does not exist. Its problems matter only if no sitemap is found."""

    doubts: list[BrokenFile]


def _key(place: Location) -> Location:
    return place.resolve() if isinstance(place, Path) else place


def _suggests_absence(fault: Fault, place: Location) -> bool:
    """For a missing file, servers also answer 403, redirect, or send their home page."""
    if isinstance(fault, HttpFault):
        return fault.status is not None and fault.status < 500 and fault.status != 429
    return isinstance(place, str) and fault.code in _STAND_INS


def _broken(fault: Fault, file: str, mention: Mention | None) -> BrokenFile:
    if mention and fault.code in ("file-missing", "other-host"):
        return BrokenFile(fault.code, fault.message, mention.file, mention.line, mention.url)
    return BrokenFile(fault.code, fault.message, file, fault.line)
