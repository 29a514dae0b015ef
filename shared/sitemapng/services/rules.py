"""What a hosting service answers for a URL, by the `_redirects` and `_headers` of its folder.

Netlify serves a file in spite of a rule, unless the rule ends in `!`, and it ignores a final
slash. Cloudflare follows every rule that it understands, letter by letter.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.spellings import encode_path, identity, is_same_page, page_of
from sitemapng.model.urls import BaseUrl, link_from
from sitemapng.pages.site_files import file_for
from sitemapng.services.path_patterns import WILDCARD, PathIndex, PathPattern
from sitemapng.services.rule_files import (
    HEADERS_NAME,
    REDIRECTS_NAME,
    RedirectLine,
    RobotsLine,
    redirect_lines,
    robots_lines,
)

_CLOUDFLARE_STATUSES = (200, 301, 302, 303, 307, 308)
# It would lead back to itself, so Cloudflare drops it.
_TO_INDEX = re.compile(r"\S*/\*? (/\S*)?/index(\.html)?")
_ORIGIN = re.compile(r"https?://[^/]*", re.I)


def read_rule_files(folder: Path | None) -> list[bytes]:
    """The content of `_redirects` and of `_headers`."""
    paths = [folder and folder / name for name in (REDIRECTS_NAME, HEADERS_NAME)]
    return [path.read_bytes() if path and path.is_file() else b"" for path in paths]


def is_on_cloudflare() -> bool:
    """Whether this build runs on Cloudflare Pages. Nothing in a folder tells its service."""
    return bool(os.environ.get("CF_PAGES"))


class ServiceRules:
    """The rules of the folder that is served at `base`. It is false if there are none."""

    def __init__(self, folder: Path | None, base: BaseUrl) -> None:
        self._folder = folder or Path()
        self._base = base
        self._cloudflare = is_on_cloudflare()
        self._redirects: PathIndex[tuple[RedirectLine, PathPattern]] = PathIndex()
        self._noindex: PathIndex[tuple[RobotsLine, PathPattern]] = PathIndex()
        self._noindex_pages: dict[str, list[RobotsLine]] = {}
        redirects_file, headers_file = read_rule_files(folder)
        redirects = list(filter(self._applies, redirect_lines(redirects_file)))
        headers = list(robots_lines(headers_file))
        self._has_redirects, self._has_headers = bool(redirects), bool(headers)
        # Behind a proxy, the folder of a site under a sub-path is the root of its own host.
        paths = [path for line in redirects for path in (line.source, line.target)]
        paths += [header.source for header in headers]
        from_host = any(f"{path}/".startswith(f"/{base.path}") for path in paths)
        self._root = "" if from_host else f"/{base.path}".removesuffix("/")
        for line in redirects:
            if pattern := self._pattern(line.source):
                self._redirects.add(pattern, (line, PathPattern(pattern)))
        for header in headers:
            if (pattern := self._pattern(header.source)) and WILDCARD.search(pattern):
                self._noindex.add(pattern, (header, PathPattern(pattern)))
            elif pattern:
                self._noindex_pages.setdefault(page_of(pattern), []).append(header)

    def __bool__(self) -> bool:
        return self._has_redirects or self._has_headers

    def objection(self, url: str, *, is_built: bool = False) -> Objection | None:
        """Why a URL below the base is not to be listed.

        A built page has only one URL, so it stays if that leads to another spelling of itself.
        """
        if found := self._answer(url):
            line, target = found
            where = f"{REDIRECTS_NAME}, line {line.number}"
            if line.conditions:
                return Reason.NOINDEX, f"by {where}, which asks for a login"
            if line.status >= 400:
                return Reason.ERROR_PAGE, f"status {line.status}, by {where}"
            if line.status >= 300 and not (is_built and is_same_page(url, target)):
                return Reason.REDIRECT, f"to {target}, by {where}"
        if self._has_headers and (header := self._last_header(url)) and header.noindex:
            return Reason.NOINDEX, f"by {HEADERS_NAME}, line {header.number}"
        return None

    def redirect(self, url: str) -> str | None:
        """Where the service sends a visitor of `url`."""
        found = self._answer(url)
        return found[1] if found and 300 <= found[0].status < 400 else None

    def rewrites(self, url: str) -> bool:
        """Whether the service answers with another file or server. A catch-all proves no page."""
        found = self._answer(url)
        if not found or found[0].status != 200:
            return False
        return "*" not in found[0].source or ":splat" in found[0].target

    def _answer(self, url: str) -> tuple[RedirectLine, str] | None:
        """The rule that decides, and its target."""
        if not self._has_redirects:
            return None
        path, _, query = url[len(self._base.origin) :].partition("?")
        # The services serve `a.html` as `/a` too, and `url_style` may list it so.
        for spelling in (path, path[:-5]) if path.endswith(".html") else (path,):
            for line, target in self._matches(url, unquote(spelling), query):
                if line.status != 200 and identity(target) == identity(url):
                    continue
                wins = line.forced or self._cloudflare or line.conditions
                if wins or not file_for(self._folder, self._base.below(url) or ""):
                    return line, target
                break
        return None

    def _matches(self, url: str, path: str, query: str) -> Iterator[tuple[RedirectLine, str]]:
        candidates = self._redirects.candidates(path)
        for line, pattern in sorted(candidates, key=lambda found: found[0].number):
            values = self._values(pattern, path)
            given = _query_values(line.query, query)
            if values is not None and given is not None:
                yield line, self._target(url, line.target, values | given)

    def _target(self, url: str, target: str, values: dict[str, str]) -> str:
        target = WILDCARD.sub(
            lambda name: encode_path(values[name[0]]) if name[0] in values else name[0], target
        )
        return link_from(url, self._root + target if target[:1] == "/" else target) or target

    def _last_header(self, url: str) -> RobotsLine | None:
        path = unquote(url[len(self._base.origin) :].partition("?")[0])
        found = [*self._noindex_pages.get(page_of(path), ())]
        for header, pattern in self._noindex.candidates(path):
            if self._values(pattern, path) is not None:
                found.append(header)
        return max(found, key=lambda header: header.number, default=None)

    def _values(self, pattern: PathPattern, path: str) -> dict[str, str] | None:
        values = pattern.values(path)
        if values is None and not self._cloudflare:
            return pattern.values(path[:-1] if path.endswith("/") else f"{path}/")
        return values

    def _pattern(self, source: str) -> str | None:
        """The decoded path from the host's root, or None for a rule of another host."""
        if not (origin := _ORIGIN.match(source)):
            return unquote(self._root + source)
        if PathPattern(origin[0].lower()).values(self._base.origin) is None:
            return None
        return unquote(source[origin.end() :] or "/")

    def _applies(self, line: RedirectLine) -> bool:
        """Whether a search engine meets the rule. It has no country, cookie or role to rely on."""
        if self._cloudflare and not line.forced:
            return (
                line.status in _CLOUDFLARE_STATUSES
                and not (line.query or line.conditions or _ORIGIN.match(line.source))
                and not _TO_INDEX.fullmatch(f"{line.source} {line.target}")
            )
        if line.conditions == {"role"} and line.status == 200:
            # It admits some roles to the pages themselves, and so shuts out everyone else.
            return line.target in ("", line.source.replace("*", ":splat"))
        return not line.conditions


def _query_values(wanted: dict[str, str], query: str) -> dict[str, str] | None:
    """The values of a rule's placeholders, if the URL has exactly the rule's parameters."""
    if not wanted:
        return {}
    given = dict(parse_qsl(query))
    if given.keys() != wanted.keys():
        return None
    if any(value != given[name] for name, value in wanted.items() if not value.startswith(":")):
        return None
    return {value: given[name] for name, value in wanted.items()}
