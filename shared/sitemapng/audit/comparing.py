"""The difference between two sets of sitemaps, however each is split into files."""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element
from zlib import crc32

from msgspec import Struct

from sitemapng.audit.moves import find_moves
from sitemapng.audit.value_rules import read_date, read_locs
from sitemapng.fields.elements import alternates_of, images_of, videos_of
from sitemapng.model.dates import AmbiguousDateError, parse_date
from sitemapng.model.display import printable
from sitemapng.model.problems import SitemapError, plural
from sitemapng.model.spellings import identities
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.sitemaps.discovery import SitemapSource, open_source
from sitemapng.sitemaps.walk import BrokenFile, Visit, Walk
from sitemapng.storage.spool import Spool

_BATCH = 20_000
_PARTITIONS = 256
_MAX_NAMED_FILES = 10
_CURES = {
    "other-host": "Pass --allow-host to read it.",
    "redirected-away": "Give that address instead, or pass --allow-host.",
}


class Diff(Struct, frozen=True, kw_only=True):
    """Sorted lists of URLs, the number of URLs on each side, and what limits the comparison."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    old_count: int = 0
    new_count: int = 0
    warnings: list[str] = []
    # Those of `removed` that the new site redirects, each with its target.
    moved: dict[str, str] = {}

    @property
    def gone(self) -> list[str]:
        """The removed URLs that have not moved."""
        return [url for url in self.removed if url not in self.moved]

    @property
    def removed_percent(self) -> float:
        """The share of the old URLs that is gone."""
        return 100 * len(self.gone) / self.old_count if self.old_count else 0.0


class _ListedPage(Struct, array_like=True, omit_defaults=True, gc=False):
    url: str
    # As the file spells it. None in the text format, which cannot say whether a page has changed.
    lastmod: str | None = None
    extensions: int = 0


def diff(
    old: str | Path,
    new: str | Path,
    *,
    base_url: str | None = None,
    allow_hosts: Iterable[str] = (),
    allow_broken_old: bool = False,
    moves: bool = True,
) -> Diff:
    """Compare two folders, files or URLs.

    A URL has changed if its lastmod, alternates, images or videos have. A file that cannot be
    read raises a SitemapError, since its URLs would pass for added or removed. A site that has
    no sitemap yet is fine as `old`. With `moves`, the new site is asked for each removed URL.
    """
    hosts = list(allow_hosts)
    added, removed, changed = [], [], []
    with system_errors_explained(), closing(_Side()) as before, closing(_Side()) as after:
        old_source, new_source = (open_source(side, base_url, hosts) for side in (old, new))
        # What one side cannot see must not count as added or removed.
        unseen = sorted({*old_source.elsewhere, *new_source.elsewhere})
        if broken := after.read(new_source, unseen):
            raise _failure(broken, "")
        broken = before.read(old_source, unseen)
        warnings = [f"{url} was not compared, because only robots.txt names it" for url in unseen]
        warnings += _excuses(broken, old_source, before.files, allow_broken_old)
        if skipped := before.unusable + after.unusable:
            warnings.append(
                f"{plural(skipped, 'URL')} could not be compared, because a URL must start with "
                "http:// or https://"
            )
        old_count = new_count = 0
        for partition in {*before.spool.counts, *after.spool.counts}:
            was, now = before.load(partition), after.load(partition)
            old_count, new_count = old_count + len(was), new_count + len(now)
            added += [now[key].url for key in now.keys() - was.keys()]
            removed += [was[key].url for key in was.keys() - now.keys()]
            changed += [
                page.url
                for key, page in now.items()
                if (earlier := was.get(key, page)) != page and _differ(earlier, page)
            ]
        removed.sort()
        moved, doubts = find_moves(new_source, removed if moves else [])
    return Diff(
        added=sorted(added),
        removed=removed,
        changed=sorted(changed),
        old_count=old_count,
        new_count=new_count,
        warnings=warnings + doubts,
        moved=moved,
    )


def all_added(site: str, base_url: str | None, allow_hosts: Iterable[str]) -> Diff:
    """The diff from no sitemap at all."""
    with system_errors_explained(), closing(_Side()) as side:
        source = open_source(site, base_url, allow_hosts)
        if broken := side.read(source, []):
            raise _failure(broken, "")
        urls = sorted(page.url for part in side.spool.counts for page in side.load(part).values())
    if not urls:
        raise SitemapError(f"the sitemaps of {source.name} list no full URL")
    warnings = [f"{url} was not read, because only robots.txt names it" for url in source.elsewhere]
    return Diff(added=urls, removed=[], changed=[], new_count=len(urls), warnings=warnings)


class _Side:
    def __init__(self) -> None:
        self.files = self.unusable = 0
        self.spool: Spool[int, _ListedPage] = Spool(_ListedPage)

    def read(self, source: SitemapSource, skip: list[str]) -> list[BrokenFile]:
        broken = []
        for step in Walk(source, skip):
            if isinstance(step, BrokenFile):
                broken.append(step)
            else:
                self.files += 1
                self._read_file(step)
        self.spool.flush()
        return broken

    def load(self, partition: int) -> dict[str, _ListedPage]:
        pages = self.spool.load(partition)
        keys = identities([page.url for page in pages])
        unique = dict(zip(reversed(keys), reversed(pages), strict=True))
        for key, page in zip(keys, pages, strict=True) if len(unique) < len(pages) else ():
            first = unique[key]
            if first.lastmod != page.lastmod:
                dates = [date for date in (first.lastmod, page.lastmod) if date is not None]
                first.lastmod = max(dates, key=_clean_date)
            first.extensions = max(first.extensions, page.extensions)
        return unique

    def close(self) -> None:
        self.spool.close()

    def _read_file(self, visit: Visit) -> None:
        waiting: list[_ListedPage] = []
        for batch in visit.batches:
            entries = [entry for entry in batch.entries if entry.tag == "url"]
            urls, _ = read_locs([entry.findtext("loc", "") for entry in entries])
            columns: list[Iterable[Any]] = [urls]
            if visit.document.kind != "text":
                columns.append([entry.findtext("lastmod", "") for entry in entries])
                columns.append(_extensions(entries, set(map(attrgetter("tag"), batch.lines))))
            pages = list(compress(map(_ListedPage, *columns), urls))
            self.unusable += len(entries) - len(pages)
            waiting += pages
            if len(waiting) >= _BATCH:
                self._store(waiting)
                waiting = []
        self._store(waiting)

    def _store(self, pages: list[_ListedPage]) -> None:
        keys = identities([page.url for page in pages])
        # The lists are sorted in the end, so Python's own hash will do.
        self.spool.scatter([number % _PARTITIONS for number in map(hash, keys)], pages)


def _clean_date(text: str) -> str:
    # The parser of all other spellings takes ten times as long.
    if date := read_date(text)[0]:
        return date
    try:
        return parse_date(text)
    except (ValueError, AmbiguousDateError):
        return text.strip()


def _extensions(entries: list[Element], tags: set[str]) -> list[int]:
    """A checksum for each. News is left out: it ends after two days with no change to the page."""
    checksums = [0] * len(entries)
    for tag, describe in _DESCRIPTIONS.items():
        if tag in tags:
            checksums = list(map(crc32, map(str.encode, map(describe, entries)), checksums))
    return checksums


def _alternates(entry: Element) -> str:
    return " ".join(sorted([f"{code.lower()} {url}" for code, url in alternates_of(entry).items()]))


_DESCRIPTIONS: dict[str, Callable[[Element], str]] = {
    "xhtml:link": _alternates,
    "image:image": lambda entry: " ".join(sorted(images_of(entry))),
    "video:video": lambda entry: "".join(map(repr, videos_of(entry))),
}


def _differ(old: _ListedPage, new: _ListedPage) -> bool:
    if old.lastmod is None or new.lastmod is None:
        return False
    return old.extensions != new.extensions or _clean_date(old.lastmod) != _clean_date(new.lastmod)


def _excuses(
    broken: list[BrokenFile], source: SitemapSource, files_read: int, allowed: bool
) -> list[str]:
    if not files_read and all(file.code in ("no-sitemap", "file-missing") for file in broken):
        return [f"there is no sitemap at {source.name}, so every URL counts as added"]
    if broken and not allowed:
        raise _failure(
            broken, "To compare with the files that can be read, pass --allow-broken-old."
        )
    named = [f"{file}; its URLs count as added" for file in broken[:_MAX_NAMED_FILES]]
    more = len(broken) - len(named)
    return [*named, f"and {more:,} more files cannot be read"] if more else named


def _failure(broken: list[BrokenFile], cure: str) -> SitemapError:
    more = f" (and {len(broken) - 1:,} more)" if len(broken) > 1 else ""
    message = f"{broken[0]}{more}. {_CURES.get(broken[0].code, cure)}"
    return SitemapError(printable(message.strip()))
