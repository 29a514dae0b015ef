"""The lines of robots.txt that announce the sitemaps."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.problems import Problems
from sitemapng.model.spellings import identity
from sitemapng.model.urls import BaseUrl, UrlError, clean_url
from sitemapng.net.robots import ROBOTS_NAME, Robots
from sitemapng.publish.staged import Published, StagedFileSet

_SITEMAP_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*sitemap\s*:\s*(\S+)", re.I)


class RobotsEdit:
    """The change to one folder's robots.txt. The file is the user's, and stays the same file."""

    def __init__(self, files: StagedFileSet, problems: Problems) -> None:
        self._files = files
        self._path = files.folder / ROBOTS_NAME
        self._problems = problems
        # The content before and after, where a rename would cut a link or change the owner.
        self._in_place: tuple[bytes, bytes] | None = None

    def stage(self, urls: Sequence[str], gone: Sequence[str], *, create: bool) -> None:
        path = self._path
        if not os.path.lexists(path):
            if create and urls:
                self._files.write(ROBOTS_NAME, with_sitemaps(b"User-agent: *\nDisallow:\n\n", urls))
            return
        old = path.read_bytes() if path.is_file() else b""
        new = with_sitemaps(old, urls, gone)
        if new != old and (obstacle := self._obstacle(old)):
            message = f"its Sitemap lines could not be updated, because {obstacle}."
            self._problems.warn("robots-not-edited", message, str(path))
        elif new != old and not self._can_be_replaced():
            self._in_place = old, new
        elif path.is_file():
            self._files.write(ROBOTS_NAME, new)

    def shown_in(self, plan: Published) -> Published:
        return replace(plan, written=[*plan.written, ROBOTS_NAME]) if self._in_place else plan

    def commit(self) -> None:
        if self._in_place:
            old, new = self._in_place
            try:
                self._overwrite(new)
            except BaseException:
                self._overwrite(old)
                raise

    def _obstacle(self, content: bytes) -> str | None:
        if not self._path.is_file():
            return "it is neither a file nor a link to one"
        if b"\0" in content:
            return "it is UTF-16 text, which crawlers cannot read. Save it as UTF-8"
        if not (os.access(self._path, os.W_OK) and self._path.stat().st_mode & 0o222):
            return "it is read-only"
        return None

    def _can_be_replaced(self) -> bool:
        found = self._path.lstat()
        mine = os.name != "posix" or (found.st_uid, found.st_gid) == (os.geteuid(), os.getegid())
        return mine and found.st_nlink == 1 and not self._path.is_symlink()

    def _overwrite(self, content: bytes) -> None:
        with self._path.open("r+b") as stream:
            stream.write(content)
            stream.truncate()
            os.fsync(stream.fileno())


def is_inside_another_site(root: Path, base: BaseUrl) -> bool:
    """Whether a folder above has a sitemap, whose next dump will take in this site's pages."""
    above = list(root.absolute().parents)[: base.path.count("/")]
    return any((folder / SITEMAP_NAME).is_file() for folder in above)


def advice_on_announcing(urls: Sequence[str], base: BaseUrl, *, has_own: bool) -> str | None:
    """What the user must do so that the robots.txt at the root of the host names `urls`."""
    if os.environ.get("READTHEDOCS"):
        # It serves the default version's robots.txt and sitemap.xml at the root. Without a
        # robots.txt it makes one, which names that sitemap.xml.
        unnamed = [url for url in urls if url != f"{base.url}sitemap.xml"]
        if has_own or not unnamed:
            return None
        return (
            f"the robots.txt that Read the Docs makes does not name {' or '.join(unnamed)}. "
            "Set the option 'robots' to true in your default version, to publish one that does."
        )
    if not urls or not base.path:
        return None
    lines = " and ".join(f"'Sitemap: {url}'" for url in urls)
    return f"crawlers read robots.txt only at {base.origin}/robots.txt, so add {lines} to that file"


def warn_of_barred(urls: Sequence[str], root: Path, base: BaseUrl, problems: Problems) -> None:
    """Warn if the robots.txt in `root` keeps search engines from the sitemaps at `urls`."""
    # Below a path, no crawler reads the file, unless Read the Docs serves it at the root.
    if base.path and not os.environ.get("READTHEDOCS"):
        return
    ours = [url for url in urls if url.startswith(f"{base.origin}/")]
    first_by_fix: dict[str, str] = {}
    for url, fix in Robots.of_folder(root).barred_sitemaps(ours).items():
        first_by_fix.setdefault(fix, url)
    for fix, url in first_by_fix.items():
        message = f"it disallows {url}, so search engines will not read that sitemap. {fix}"
        problems.warn("sitemap-disallowed", message, ROBOTS_NAME)


def with_sitemaps(content: bytes, urls: Iterable[str], gone: Iterable[str] = ()) -> bytes:
    """`content` with a line for each of `urls` and none for `gone`. No other byte changes."""
    dead = set(map(_comparable, gone))
    present = set()
    kept = b""
    for line in content.splitlines(keepends=True):
        if match := _SITEMAP_LINE.match(line):
            if (named := _comparable(match[1].decode(errors="replace"))) in dead:
                continue
            present.add(named)
        kept += line
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    for url in urls:
        if _comparable(url) not in present:
            if kept and not kept.endswith((b"\n", b"\r")):
                kept += newline
            kept += b"Sitemap: " + url.encode() + newline
    return kept


def _comparable(url: str) -> str:
    """The same for all spellings of a URL, such as a host in capitals or with its default port."""
    try:
        return identity(clean_url(url))
    except UrlError:
        return url
