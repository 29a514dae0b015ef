"""What Netlify's and Cloudflare's `_redirects` and `_headers` have in common."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sitemapng.model.values import robots_directives
from sitemapng.net.robots import text_of_rules
from sitemapng.pages.headers import Headers, robots_header
from sitemapng.services.service import RobotsHeader

# A line's place, and its text.
Line = tuple[str, str]
_ADDRESS = re.compile(r"/|\w+://")
_MAX_LINE_LENGTH = 2_000


def redirect_lines(folder: Path | None) -> Iterator[tuple[str, list[str]]]:
    """The place and the words of each line."""
    for where, line in _lines(folder, "_redirects"):
        yield where, " ".join(line.split()).partition(" #")[0].split()


def header_blocks(folder: Path | None) -> list[tuple[str, list[Line]]]:
    """Each source that has lines below it, with those."""
    blocks: list[tuple[str, list[Line]]] = []
    for where, line in _lines(folder, "_headers"):
        if _ADDRESS.match(line):
            blocks.append((line, []))
        elif blocks:
            blocks[-1][1].append((where, line))
    return [block for block in blocks if block[1]]


def robots_headers(blocks: Iterable[tuple[str, list[Line]]]) -> Iterator[RobotsHeader]:
    """A block first removes headers, with Cloudflare's `! Name`, and then sets its own."""
    for source, lines in blocks:
        for where, line in sorted(lines, key=lambda line: not line[1].startswith("!")):
            name, _, value = line.partition(":")
            if name.lower() == "! x-robots-tag":
                yield RobotsHeader(where, source, noindex=False)
            elif says_noindex([(name.strip(), value)]):
                yield RobotsHeader(where, source)


def says_noindex(headers: Headers) -> bool:
    return "noindex" in robots_directives(robots_header(headers))


def _lines(folder: Path | None, name: str) -> Iterator[Line]:
    if folder and (folder / name).is_file():
        for number, line in enumerate(text_of_rules((folder / name).read_bytes()).splitlines(), 1):
            if 0 < len(line := line.strip()) <= _MAX_LINE_LENGTH and not line.startswith("#"):
                yield f"{name}, line {number}", line
