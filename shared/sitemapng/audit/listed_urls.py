"""Checks across all files: duplicates, and hreflang sets that disagree.

The URLs wait on disk in hash partitions, so memory does not grow with their number.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter

from msgspec import Struct

from sitemapng.audit.findings import Findings
from sitemapng.model.spellings import identities, identity, is_same_page
from sitemapng.storage.partitions import partitions_of
from sitemapng.storage.spool import Spool

_BATCH = 20_000
# A mention is smaller than an entry, so an eighth of the partitions will do.
_SPARE_BITS = 3
_SET_PARTITIONS = 128


class SitemapFile(Struct):
    """What is remembered of a file that was read."""

    name: str
    # Files below one root are a set. Another set, such as a text copy, may repeat its URLs.
    root: str
    # It carries sitemapng's mark.
    ours: bool
    # The mark says that each of its URLs had a file.
    built_only: bool
    # It is a <urlset>, and so could hold dates.
    is_urlset: bool
    has_dates: bool = False


class Listed(Struct, array_like=True, omit_defaults=True, gc=False):
    """One mention of a URL. `file` is a position in `ListedUrls.files`."""

    url: str
    file: int
    line: int
    news: bool = False
    # The distinct URLs of its hreflang links, and a checksum of the links with their codes.
    alternates: list[str] | None = None
    checksum: int = 0
    # An x-default that is no language's version. It may redirect, and so need not be listed.
    chooser: str | None = None


class _Link(Struct, array_like=True, gc=False):
    """One page's claim that `target` is another version of it."""

    target: str
    url: str
    file: int
    line: int
    checksum: int
    is_chooser: bool


class ListedUrls:
    """Every listed URL of one check."""

    def __init__(self, findings: Findings) -> None:
        self.files: list[SitemapFile] = []
        self._findings = findings
        self._urls: Spool[int, Listed] = Spool(Listed)
        self._links: Spool[int, _Link] = Spool(_Link)
        self._new_urls: list[Listed] = []
        self._new_size = 0
        # The mentions that have alternates, by their checksum.
        self._sets: Spool[int, Listed] = Spool(Listed)

    def add(self, mentions: list[Listed]) -> None:
        self._new_urls += mentions
        if linked := [listed for listed in mentions if listed.alternates]:
            self._sets.scatter([listed.checksum % _SET_PARTITIONS for listed in linked], linked)
            self._new_size += sum(len(listed.alternates or ()) for listed in linked)
        self._new_size += len(mentions)
        if self._new_size >= _BATCH:
            self._flush()

    def settle(self, belongs_here: Callable[[str], bool]) -> Iterator[list[Listed]]:
        """Yield each URL once, and all spellings of a page in one list.

        An alternate for which `belongs_here` holds has to be listed.
        """
        self._flush()
        for partition in self._sets.counts:
            self._note_doubtful_links(self._sets.load(partition))
        for partition in sorted({*self._urls.counts, *self._links.counts}):
            mentions, keys = self._without_duplicates(self._urls.load(partition))
            unique = dict(zip(keys, mentions, strict=True))
            if len(unique) < len(mentions):
                unique = {}
                for key, listed in zip(keys, mentions, strict=True):
                    _lend_alternates(listed, unique.setdefault(key, listed))
            # A flat list beside an index makes each claim twice. The first counts.
            claims = sorted(self._links.load(partition), key=attrgetter("file", "line"))
            links = {(link.url, link.target): link for link in reversed(claims)}
            targets = map(unique.get, identities([target for _, target in links]))
            for link, target in zip(links.values(), targets, strict=True):
                if target is not None:
                    self._check_return(link, target)
                elif not link.is_chooser and belongs_here(link.target):
                    self._add(
                        "hreflang-unlisted",
                        f"its hreflang link points to {link.target}, which is not listed",
                        link,
                    )
            yield list(unique.values())

    def has_page(self, url: str) -> bool:
        """Whether any spelling of it is listed. Ask after `settle`."""
        (partition,) = _partitions([identity(url)])
        return any(is_same_page(url, listed.url) for listed in self._urls.load(partition))

    def close(self) -> None:
        self._urls.close()
        self._links.close()
        self._sets.close()

    def _flush(self) -> None:
        # Deduplicate early, or a URL listed a million times would fill one partition.
        urls, keys = self._without_duplicates(self._new_urls)
        self._urls.scatter(_partitions(keys), urls)
        self._new_urls, self._new_size = [], 0

    def _note_doubtful_links(self, mentions: list[Listed]) -> None:
        """A link is beyond doubt if both pages are listed with one set, which names both."""
        members: defaultdict[int, set[str]] = defaultdict(set)
        for listed in mentions:
            members[listed.checksum].add(listed.url)
        links = []
        for listed in mentions:
            targets = listed.alternates or ()
            sure = members[listed.checksum] if listed.url in targets else {listed.url}
            if not sure.issuperset(targets):
                place = listed.url, listed.file, listed.line, listed.checksum
                links += [
                    _Link(target, *place, target == listed.chooser)
                    for target in targets
                    if target not in sure
                ]
        self._links.scatter(_partitions(identities([link.target for link in links])), links)

    def _without_duplicates(self, mentions: list[Listed]) -> tuple[list[Listed], list[str]]:
        """The mentions that are the first of their set, and the identity of each."""
        keys = identities([listed.url for listed in mentions])
        if len(set(keys)) == len(keys):
            return mentions, keys
        firsts: dict[tuple[str, str, int | None], Listed] = {}
        for key, listed in zip(keys, mentions, strict=True):
            among = (key, *self.set_of(listed))
            if (first := firsts.setdefault(among, listed)) is not listed:
                _lend_alternates(listed, first)
                self.add_duplicate(listed, first)
        return list(firsts.values()), [key for key, _, _ in firsts]

    def set_of(self, listed: Listed) -> tuple[str, int | None]:
        """Within what a URL may stand only once. A news file repeats URLs of the others."""
        return self.files[listed.file].root, listed.file if listed.news else None

    def add_duplicate(self, listed: Listed, first: Listed) -> None:
        where = "" if first.file == listed.file else f" of {self.files[first.file].name}"
        spelling = "" if first.url == listed.url else f", as {first.url}"
        self._add("duplicate", f"it is also on line {first.line}{where}{spelling}", listed)

    def _check_return(self, link: _Link, target: Listed) -> None:
        theirs = target.alternates or ()
        if link.url not in theirs and identity(link.url) not in identities([*theirs, target.url]):
            self._add(
                "hreflang-return",
                f"its hreflang link points to {target.url}, which does not link back",
                link,
            )
        # Report a mismatch once, not from both pages.
        elif (
            link.checksum != target.checksum
            and link.url < target.url
            and identity(link.url) != identity(target.url)
        ):
            self._add(
                "hreflang-differs",
                f"its hreflang link points to {target.url}, which has a different set of links",
                link,
            )

    def _add(self, code: str, message: str, at: Listed | _Link) -> None:
        self._findings.add(code, message, self.files[at.file].name, at.line, at.url)


def _partitions(keys: list[str]) -> list[int]:
    return [partition >> _SPARE_BITS for partition in partitions_of(keys)]


def _lend_alternates(listed: Listed, first: Listed) -> None:
    if not first.alternates:
        first.alternates, first.checksum = listed.alternates, listed.checksum
