"""Tell, from a file alone, that we wrote it, what it lists, and what was published with it.

We keep no state, so comments in our files record this. Every later release must read them.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from html import unescape
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from sitemapng.model.file_names import INDEX_NAME, SITEMAP_NAME
from sitemapng.sitemaps.skim import chunks_of, head_of, locations

# Follows the mark where each URL had a file, so that `check` can tell that one was lost.
BUILT_ONLY = "from built files "
# In an index, the files after this comment are not ours.
INCLUDED = "<!-- from include_sitemaps -->"
# In sitemap.xml and sitemap-index.xml, once the latter has replaced a generator's.
TAKEN_OVER = b"<!-- sitemapng keeps sitemap-index.xml -->\n"
_NOTE_START, _NOTE_END = b"<!-- sitemapng published together: ", b" -->\n"
_MAX_NOTE_BYTES = 1 << 20
_OMITS = re.compile(rb"<!-- sitemapng omits: ([\w ]*) -->")

Format = Literal["marked", "text", "jsonl"]
_FILE_NAME = re.compile(r"[\w.-]+", re.A)
_URL_LINES = re.compile(rb"(https?://[^/\s]+/[!-~]*\r?\n)++")
_TEXT_PART = re.compile(r".+\.[01]+\.txt(\.gz)?")
_FIRST_ROW = re.compile(rb'\{"url":"[^"]+","enabled":true,"lastmod":')
_URLS = {
    "marked": re.compile(rb'(?:<url><loc>|<li><a href=")([^<"]+)'),
    "text": re.compile(rb"(\S+)"),
    "jsonl": re.compile(rb'^\{"url":"([^"]+)', re.M),
}


class Omissions(Enum):
    """Which of the pages that our sitemap.xml lacks were kept out by the site's generator.

    The next scan needs this to tell them from new ones. The comment is public, so it names none.
    """

    ALL = "all others"
    # A scan kept pages out. A page that was added to the folder later was not among them.
    OLDER = "older pages"
    NONE = "none"
    # All of them if the sitemap that ours replaced was a generator's, which a scan can tell.
    UNKNOWN = "unknown"

    @classmethod
    def noted_in(cls, sitemap: Path) -> "Omissions | None":
        if not (match := _OMITS.search(sitemap.read_bytes())):
            return None
        # Release 0.2.0 wrote a hash for each page that it kept out.
        return next((each for each in cls if each.value == match[1].decode()), cls.OLDER)

    @property
    def note(self) -> bytes:
        return f"<!-- sitemapng omits: {self.value} -->\n".encode()


def mark(name: str) -> str:
    """The text of a comment that says that we wrote `name`.

    It holds the name, so that a user's copy under another name is not taken for ours.
    """
    return f" {name.removesuffix('.gz')}, written by sitemapng "


def is_marked(path: Path, name: str) -> bool:
    """Whether the file at `path` carries our mark for `name`."""
    return mark(name).encode() in head_of(path, name)


def format_of(path: Path, name: str) -> Format | None:
    """Which of our formats a file has. Two have no room for a mark, and are known by their form."""
    if is_marked(path, name):
        return "marked"
    start = next(chunks_of(path, name), b"")
    if _FIRST_ROW.match(start):
        return "jsonl"
    if _URL_LINES.fullmatch(start):
        urls = start.split()
        is_one_site = urls[0].split(b"/")[:3] == urls[-1].split(b"/")[:3]
        if is_one_site and (_TEXT_PART.fullmatch(name) or urls == sorted(set(urls))):
            return "text"
    return None


def parts_of_index(path: Path, name: str) -> list[str]:
    """The files that an index of ours names; none if the file is anything else."""
    if name.endswith(".gz") or not (is_index(path, name) and is_marked(path, name)):
        return []
    own = path.read_bytes().partition(INCLUDED.encode())[0]
    return list(filter(_FILE_NAME.fullmatch, (url.rpartition("/")[2] for url in locations(own))))


def included_by_index(path: Path, name: str) -> list[str]:
    """The URLs of other people's sitemaps in an index of ours."""
    content = path.read_bytes() if is_index(path, name) else b""
    return locations(content.partition(INCLUDED.encode())[2])


def is_index(path: Path, name: str) -> bool:
    return b"<sitemapindex" in head_of(path, name)


def count_urls(path: Path) -> int:
    """The number of URLs in a file of ours."""
    if (kind := format_of(path, path.name)) is None:
        return 0
    starts = (b"<url>", b"<li>") if kind == "marked" else (b"\n",)
    return sum(chunk.count(start) for chunk in chunks_of(path, path.name) for start in starts)


def urls_in(path: Path) -> Iterator[str]:
    """The URLs in a file of ours."""
    if kind := format_of(path, path.name):
        for chunk in chunks_of(path, path.name):
            for url in _URLS[kind].findall(chunk):
                text = url.decode(errors="replace")
                yield unescape(text) if kind == "marked" else text


def files_note(companions: Iterable[str]) -> bytes:
    """A file's last line, which names what else its config publishes in the folder."""
    names = " ".join(quote(name, safe="/").replace("--", "-%2D") for name in sorted(companions))
    return _NOTE_START + names.encode() + _NOTE_END


def files_noted_in(path: Path) -> list[str] | None:
    """What a file's `files_note` names, if it has one."""
    with suppress(OSError), path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - 2 * len(_NOTE_END)))
        if stream.read().rstrip().endswith(_NOTE_END.rstrip()):
            stream.seek(max(0, size - _MAX_NOTE_BYTES))
            _, found, names = stream.read().rpartition(_NOTE_START)
            if found:
                return list(map(unquote, names.decode(errors="replace").split()[:-1]))
    return None


def has_taken_over(path: Path) -> bool:
    return is_marked(path, path.name) and TAKEN_OVER in path.read_bytes()


def is_from_earlier_build(folder: Path) -> bool:
    """Whether the generator has written its index again, beside the sitemap.xml of ours."""
    index = folder / INDEX_NAME
    is_generators = index.is_file() and not is_marked(index, INDEX_NAME)
    return is_generators and has_taken_over(folder / SITEMAP_NAME)


def has_gzipped_copy(path: Path) -> bool:
    """Whether the `.gz` beside a sitemap is a mere copy, which must not be left to go stale."""
    copy = path.with_name(f"{path.name}.gz")
    if not (path.is_file() and copy.is_file()):
        return False
    content = path.read_bytes()
    return is_marked(copy, copy.name) or head_of(copy, copy.name, len(content) + 1) == content
