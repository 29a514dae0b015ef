"""robots.txt: what it forbids, and which sitemaps it announces."""

import codecs
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sitemapng.model.matching import Texts
from sitemapng.model.spellings import decoded
from sitemapng.model.urls import UrlError, clean_url, origin_of
from sitemapng.net.policy import USER_AGENT
from sitemapng.net.robots_groups import Group, read_groups

# A build reads robots.txt only from its folder.
if TYPE_CHECKING:
    from sitemapng.net.http import HttpClient

ROBOTS_NAME = "robots.txt"
# RFC 9309 has crawlers read at least 500 KiB.
_MAX_BYTES = 1 << 20
_ANNOUNCEMENT = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I | re.M)
_SEARCH_ENGINES = ("googlebot", "bingbot")


class Robots:
    """The rules of one site, for search engines and for our own crawler."""

    def __init__(self, content: bytes = b"") -> None:
        self._text = text_of_rules(content)
        groups = read_groups(self._text) if content else {}
        anyone = groups.get("*", Group())
        engines = {groups.get(name, anyone) for name in _SEARCH_ENGINES}
        # A URL is out if all groups of one of these sets forbid it. The rules for `*` are the
        # owner's wish even for a bot with its own group, unless they only shut out other bots.
        sets = [] if anyone.bars_everything else [{anyone}]
        if anyone.bars_everything or anyone not in engines:
            sets.append(engines)
        self._sets = [own for own in sets if all(group.rules for group in own)]
        # By the name on its User-agent line.
        self._engines = {
            name if name in groups else "*": groups.get(name, anyone) for name in _SEARCH_ENGINES
        }
        self._ours = groups.get(USER_AGENT, anyone)

    @classmethod
    def of_folder(cls, folder: Path | None) -> "Robots":
        return cls(read_robots(folder) or b"")

    @classmethod
    def of_server(
        cls, origin: str, client: "HttpClient", may_follow: Callable[[str], bool]
    ) -> "Robots":
        """As in RFC 9309, a 4xx allows everything, and a server that fails is an error."""
        from sitemapng.net.http import HttpError, RefusedRedirectError

        try:
            with client.open(f"{origin}/{ROBOTS_NAME}", may_follow) as body:
                return cls(body.read(_MAX_BYTES))
        except RefusedRedirectError:
            raise
        except HttpError as error:
            if error.is_transient:
                raise
            return cls()

    def __bool__(self) -> bool:
        """Whether it has rules for the search engines."""
        return bool(self._sets)

    def forbidden(self, urls: Sequence[str]) -> set[int]:
        """The positions of the URLs that are not to be listed."""
        return _forbidden(urls, self._sets)

    def allows(self, url: str) -> bool:
        return not _forbidden([url], self._sets)

    def barred_sitemaps(self, urls: Sequence[str]) -> dict[str, str]:
        """The sitemaps that a search engine may not fetch, each with the fix.

        An engine that is shut out of the whole site does not count.
        """
        fixes: dict[str, list[str]] = {}
        for name, group in self._engines.items():
            for at in () if group.bars_everything else sorted(_forbidden(urls, [{group}])):
                line = group.line_to_allow(urls[at].removeprefix(origin_of(urls[at])))
                fixes.setdefault(urls[at], []).append(f"'{line}' below 'User-agent: {name}'")
        return {url: f"Add {' and '.join(lines)}." for url, lines in fixes.items()}

    def allows_our_crawler(self, url: str) -> bool:
        return not _forbidden([url], [{self._ours}])

    @property
    def crawl_delay(self) -> float:
        return self._ours.delay

    @cached_property
    def sitemaps(self) -> list[str]:
        urls = []
        for text in _ANNOUNCEMENT.findall(self._text):
            with suppress(UrlError):
                urls.append(clean_url(text))
        return list(dict.fromkeys(urls))


def _forbidden(urls: Sequence[str], sets: list[set[Group]]) -> set[int]:
    found: set[int] = set()
    if urls and sets:
        # The rules are those of one origin, so all URLs have it.
        start = len(origin_of(urls[0]))
        paths = Texts([decoded(url[start:]) if "%" in url else url[start:] for url in urls])
        for groups in sets:
            found |= set.intersection(*[group.forbidden(paths) for group in groups])
    return found


def text_of_rules(content: bytes) -> str:
    """A file of rules as an editor or a shell saved it."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def read_robots(folder: Path | None) -> bytes | None:
    if folder is None or not (folder / ROBOTS_NAME).is_file():
        return None
    return (folder / ROBOTS_NAME).read_bytes()
