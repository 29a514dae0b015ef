"""What a generator's sitemap knows about the files of the folder that it lies in."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from sitemapng.contracts import Context
from sitemapng.dates.history.repository import is_untracked
from sitemapng.fields.table import row_in
from sitemapng.model.dates import AmbiguousDateError, parse_date
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME, SITEMAP_NAMES
from sitemapng.model.spellings import INDEX, encode_path, files_for, identity
from sitemapng.model.urls import UrlError, likely_bases, rebased, resolve_link
from sitemapng.pages.non_pages import is_html
from sitemapng.providers.build_times import SECONDS_TO_BUILD, BuildTimes, are_all_the_builds
from sitemapng.publish.authorship import added_after, generator_tag, is_written_by_each_build
from sitemapng.sitemaps.discovery import LocalSource
from sitemapng.sitemaps.own_files import Omissions, is_from_earlier_build, is_marked
from sitemapng.sitemaps.walk import Visit, Walk

_URLS_TO_SAMPLE = 200

Fields = dict[str, Any]


class UnreadableSitemap(Exception):
    """A sitemap that cannot be read to its end says nothing about what it omits."""


class FolderSitemap:
    """The sitemap of `folder`, which is empty or ends with a slash, below the scanned `root`.

    `files` are all the files below the root.
    """

    def __init__(self, root: Path, folder: str, files: Collection[str], context: Context) -> None:
        self.folder = folder
        self.name = folder + SITEMAP_NAME
        self.listed: dict[str, Fields] = {}
        # The URLs that it lists and the folder has no file for.
        self.dead: list[str] = []
        self._root, self._files, self._context = root, files, context
        self.omissions = Omissions.UNKNOWN
        self._is_ours = self._is_usable = False
        self._written = 0.0
        self._old_base = self._new_base = context.base.url
        if paths := self._choose():
            self.name, self._written = folder + paths[0].name, paths[0].stat().st_mtime
            self._is_usable = True
            self._place(self._read(paths))

    def __bool__(self) -> bool:
        return self._is_usable

    @cached_property
    def is_generators(self) -> bool:
        """Whether a generator wrote it, so that a page which it lacks was kept out on purpose."""
        if self.omissions is not Omissions.UNKNOWN:
            return self.omissions is not Omissions.NONE
        return bool(self.tag) or is_untracked(self._root / self.name)

    @cached_property
    def tag(self) -> str | None:
        """What the `generator` tags of its pages say."""
        home = self.folder + INDEX if self.folder + INDEX in self._files else INDEX
        pages = [f"{self._root}/{file}" for file in self.listed if is_html(file)]
        return generator_tag(self._root / home, pages)

    def newer_among(self, files: Collection[str]) -> set[str]:
        """Those of the files that it lacks only because it is older than they are.

        A generator's sitemap stays the same when a private page is added, so its age is no sign.
        """
        path = self._root / self.name
        is_plugins = self.omissions is Omissions.ALL and not self.tag
        if is_plugins or is_written_by_each_build(path, self.tag):
            return set()
        newer = added_after(path, [self._root / file for file in files], self._context.config)
        return {file for file in files if self._root / file in newer}

    @cached_property
    def _knows_translations(self) -> bool:
        has_any = any(fields.get("alternates") for fields in self.listed.values())
        return self._is_ours and has_any and self.is_generators

    def describe(self, entry: Entry, file: str) -> None:
        """Give the entry what the sitemap has for its file, except the date."""
        fields = self.listed[file]
        for name in fields.keys() - {"url", "lastmod"}:
            setattr(entry, name, fields[name])
        entry.images = tuple(map(self._moved, entry.images))
        if alternates := fields.get("alternates"):
            entry.alternates = {code: self._moved(url) for code, url in alternates.items()}
        elif self._knows_translations:
            # The language switcher of an untranslated page links to another language's home page.
            entry.alternates = None
        # The generator knows whether its service serves `a.html` as `a`.
        if not entry.themed and identity(url := self._moved(fields["url"])) != identity(entry.url):
            entry.url = url

    def date_of(self, file: str, build: BuildTimes) -> str | None:
        """The date that it gives a file, unless that is the build's."""
        date: str | None = self.listed[file].get("lastmod")
        if date and not self._is_ours and build.has(date, file, self._written):
            return None
        return date

    def is_older_than(self, modified: float) -> bool:
        """Whether a file was edited by hand after the sitemap was written."""
        return not self.is_generators and modified > self._written + SECONDS_TO_BUILD

    def _choose(self) -> list[Path]:
        """The files to start at. What an earlier scan found by itself is not worth keeping."""
        names = [name for name in SITEMAP_NAMES if self.folder + name in self._files]
        if SITEMAP_NAME in names:
            names = [name for name in names if not name.endswith(".gz")]
        paths = [self._root / self.folder / name for name in names]
        ours = [path for path in paths if is_marked(path, path.name)]
        if ours and ours[-1].name == SITEMAP_NAME and not is_from_earlier_build(ours[-1].parent):
            noted = Omissions.noted_in(ours[-1])
            # A language's list has no note, nor has an old version that release 0.1.0 built.
            is_output = (self._root / self.folder).resolve() in self._context.sites.outputs
            if noted is None and self.folder and not is_output:
                noted = Omissions.UNKNOWN
            if noted is not None:
                self.omissions, self._is_ours = noted, True
                return ours[::-1]
        return [path for path in paths if path not in ours]

    def _read(self, paths: list[Path]) -> dict[str, Fields]:
        """The entries by their clean URL. The theme's list and the news repeat some."""
        rows: dict[str, Fields] = {}
        walk = Walk(LocalSource(paths[0], None, ()))
        for step in (step for path in paths for step in walk.more(path)):
            if not isinstance(step, Visit):
                # An index can name the sitemaps of other sites and applications too.
                if not (step.code == "other-host" or (self._is_ours and step.url)):
                    raise UnreadableSitemap(step)
            elif step.document.kind == "urlset":
                for fields in (row_in(node.element) for node in step.entries if node.value("loc")):
                    with suppress(UrlError):
                        # A generator that was given no base URL writes paths.
                        fields["url"] = url = resolve_link(self._new_base, fields["url"])
                        rows[url] = fields | rows.get(url, {})
        return {url: fields for url, fields in rows.items() if "?" not in url}

    def _place(self, rows: dict[str, Fields]) -> None:
        """Match URLs with files. The generator may have had another base URL than this run."""
        own = encode_path(self.folder)
        expected = self._new_base + own
        if (prefix := self._find_prefix(list(rows), expected)) is None:
            # It is empty, as MkDocs writes it without a site_url, or another site's.
            self._is_usable = self._is_ours
            return
        if prefix.endswith(f"/{own}"):
            self._old_base = prefix.removesuffix(own)
        else:
            self._old_base, self._new_base = prefix, expected
        for url, fields in rows.items():
            if f"{url}/" == prefix:
                # Some generators list the home page of a sub-path without its final slash.
                url = fields["url"] = prefix
            if url.startswith(prefix) and (file := self._file_at(url[len(prefix) :])):
                self.listed.setdefault(file, fields)
            elif not self._is_ours and url.startswith(expected):
                self.dead.append(url)
        self._read_dates(list(rows.values()))

    def _find_prefix(self, urls: list[str], expected: str) -> str | None:
        """The URL that the generator took its folder to have."""
        sample = urls[:: len(urls) // _URLS_TO_SAMPLE + 1]
        bases = likely_bases(sample, self._file_at, expected)
        prefix, count = next(iter(bases.items()), ("", 0))
        # Any one URL that ends with a slash could pass for the home page.
        return prefix if prefix == expected or count > max(1, len(sample) / 2) else None

    def _file_at(self, url_path: str) -> str | None:
        names = files_for(path := os.fsdecode(unquote_to_bytes(url_path)))
        if self._is_ours and path.endswith("/"):
            names.append(f"{path[:-1]}.html")  # As we list it for a service that adds slashes.
        return next((file for name in names if (file := self.folder + name) in self._files), None)

    def _moved(self, url: str) -> str:
        url = url if "//" in url else self._context.base.origin + url
        return rebased(url, self._old_base, self._new_base)

    def _read_dates(self, rows: list[Fields]) -> None:
        for fields in rows:
            if text := fields.pop("lastmod", None):
                with suppress(ValueError, AmbiguousDateError):
                    clock = self._context.clock
                    fields["lastmod"] = clock.newest_past(parse_date(text, clock))
        dates = [date for fields in rows if (date := fields.get("lastmod"))]
        if (
            not self._is_ours
            and len(dates) == len(rows)
            and are_all_the_builds(dates, self._written)
        ):
            for fields in rows:
                del fields["lastmod"]


def folders_with_sitemaps(files: Iterable[str]) -> set[str]:
    return {
        folder + slash
        for folder, slash, name in (file.rpartition("/") for file in files)
        if name in SITEMAP_NAMES
    }
