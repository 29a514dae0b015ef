"""Find the sitemaps of a folder, a file or a URL, and the files that an index means."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from sitemapng.model.display import for_display
from sitemapng.model.file_names import SITEMAP_NAME, SITEMAP_NAMES
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import (
    BaseUrl,
    UrlError,
    folder_of,
    host_of,
    likely_bases,
    origin_of,
    rebased,
)
from sitemapng.net.http import HttpError
from sitemapng.net.login import split_login
from sitemapng.net.robots import Robots
from sitemapng.sitemaps.document import Document
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.opener import Location, Opener, Root

# A folder and a live site are searched alike, so that the two can be compared.
USUAL_NAMES = (*SITEMAP_NAMES, "sitemap.txt")
_NAMES_A_FILE = re.compile(
    r"(\.(xml|txt|gz|php|aspx?|ashx|rss|atom)|/sitemap([-_.][^/]*)?|\?.*)$", re.I
)


class LocalSource:
    """A folder, or one file and the folder around it. Nothing outside that is read."""

    def __init__(self, path: Path, base: BaseUrl | None, hosts: Iterable[str]) -> None:
        if not os.path.exists(path):
            raise SitemapError(f"{for_display(path)}: there is no such file or folder")
        self.name = str(path)
        self.base = base
        self.opener = Opener(hosts)
        self.is_site = path.is_dir()
        self.folder = path if self.is_site else path.parent
        # What robots.txt names and the folder lacks: another application may serve it.
        self.elsewhere: list[str] = []
        self.roots = self._find_roots() if self.is_site else [Root(path)]

    def locate(self, urls: Sequence[str]) -> list[Location | Fault]:
        """The place of each file that one index names."""
        prefixes = self._prefixes(urls)
        own_hosts = {host_of(url) for url in (prefixes.values() or urls[:1])}
        if self.base:
            own_hosts.add(self.base.host)
        places: list[Location | Fault] = []
        for url in urls:
            prefix = prefixes.get(origin_of(url))
            if prefix and url.startswith(prefix) and (path := self._file(url[len(prefix) :])):
                places.append(path)
            elif self.opener.allows(url) or host_of(url) not in own_hosts:
                places.append(url)
            else:
                places.append(Fault("file-missing", f"there is no such file in {self.folder}"))
        return places

    def others(self) -> list[Path]:
        """The other XML sitemaps at the top of the folder, indexes first."""
        kinds = {}
        for path in sorted(self.folder.glob("[!.]*.xml*")):
            if path.name.endswith((".xml", ".xml.gz")) and self._file(path.name):
                with suppress(Fault), closing(self.opener.chunks(path)) as chunks:
                    kinds[path] = Document(chunks).kind
        wanted = ("sitemapindex", "urlset")
        return [path for kind in wanted for path in kinds if kinds[path] == kind]

    def of_other_sites(self) -> Iterator[Path]:
        """The sitemaps of the sites in subfolders. The versions of mike are one site."""
        for parent, folders, names in os.walk(self.folder):
            folders[:] = (
                [] if "versions.json" in names else sorted(f for f in folders if f[0] != ".")
            )
            if SITEMAP_NAME in names and Path(parent) != self.folder:
                yield Path(parent, SITEMAP_NAME)

    def _find_roots(self) -> list[Root]:
        urls = Robots.of_folder(self.folder).sitemaps
        roots = []
        for url, place in zip(urls, self.locate(urls), strict=True):
            if isinstance(place, Path) and not self._is_namesake(place, url):
                roots.append(Root(place, url))
            elif self.opener.allows(url):
                roots.append(Root(url, url))
            else:
                self.elsewhere.append(url)
        roots += [Root(path, guessed=True) for path in map(self._file, USUAL_NAMES) if path]
        return roots or [Root(path) for path in self.others()]

    def _is_namesake(self, path: Path, url: str) -> bool:
        """The folder's sitemap.xml is not /blog/sitemap.xml if it lists URLs outside /blog/."""
        if path.parent == self.folder:
            with suppress(Fault), closing(self.opener.chunks(path)) as chunks:
                for entry in Document(chunks).entries():
                    first = entry.value("loc") or ""
                    return first.startswith(f"{origin_of(url)}/") and not first.startswith(
                        folder_of(url)
                    )
        return False

    def _prefixes(self, urls: Sequence[str]) -> dict[str, str]:
        """For each origin, the URL of the folder: the one under which most files are found."""
        given = self.base.url if self.base else None
        bases = likely_bases(urls, self._file, given)
        return {
            origin_of(base): base for base in [*reversed(bases), *bases.keys() & {given}] if base
        }

    def _file(self, url_path: str) -> Path | None:
        path = self.folder / unquote(url_path.partition("?")[0])
        inside = os.path.isfile(path) and path.resolve().is_relative_to(self.folder.resolve())
        return path if inside else None


class RemoteSource:
    """A live site, or one sitemap on it. With another base URL, it is a copy of that site."""

    def __init__(self, text: str, base: BaseUrl | None, hosts: Iterable[str]) -> None:
        try:
            url, login = split_login(text)
        except UrlError as error:
            raise SitemapError(f"{for_display(text)} cannot be read: {error}") from None
        self.is_site = not _NAMES_A_FILE.search(url, len(origin_of(url)))
        self.name = url = BaseUrl(url).url if self.is_site else url
        self.folder = folder_of(url)
        self.base = base
        self.is_copy = base is not None and host_of(url) != base.host
        self.opener = Opener([url, *hosts], login)
        self.elsewhere: list[str] = []
        self.robots_failure: HttpError | None = None

    @cached_property
    def roots(self) -> list[Root]:
        if not self.is_site:
            return [Root(self.name)]
        # Under a sub-path, robots.txt also names the sitemaps of the host's other sites.
        site = self.base or BaseUrl(self.folder)
        own = [url for url in self.announced if not site.path or url.startswith(site.url)]
        return [
            *(Root(self._in_copy(url), url) for url in own),
            *(Root(self.folder + name, guessed=True) for name in USUAL_NAMES),
        ]

    @cached_property
    def robots(self) -> Robots:
        try:
            return self.opener.robots(self.folder)
        except HttpError as error:
            self.robots_failure = error
            return Robots()

    @cached_property
    def announced(self) -> list[str]:
        return self.robots.sitemaps

    def locate(self, urls: Sequence[str]) -> list[Location | Fault]:
        return [self._in_copy(url) for url in urls]

    def _in_copy(self, url: str) -> str:
        return rebased(url, self.base.url, self.folder) if self.base and self.is_copy else url


SitemapSource = LocalSource | RemoteSource


def open_source(
    target: str | Path, base_url: str | None = None, allow_hosts: Iterable[str] = ()
) -> SitemapSource:
    try:
        base = None if base_url is None else BaseUrl(base_url)
    except UrlError as error:
        raise SitemapError(f"the base URL cannot be '{for_display(base_url)}': {error}") from None
    if isinstance(target, str) and is_url(target):
        return RemoteSource(target, base, allow_hosts)
    return LocalSource(Path(target), base, allow_hosts)


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text))
