"""Netlify serves a file in spite of a rule, unless that is forced, and ignores a final slash.

Its parser is `@netlify/redirect-parser`, and its matcher is `netlify-redirector`.
"""

import re
import tomllib
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field
from msgspec.structs import replace

from sitemapng.services.path_patterns import PathPattern, RegexPattern
from sitemapng.services.rule_files import (
    header_blocks,
    redirect_lines,
    robots_headers,
    says_noindex,
)
from sitemapng.services.service import Redirect, RobotsHeader, Service, valid_tables

_STATUS = re.compile(r"\d+")
_TARGET_STARTS = ("/", "http://", "https://")


class _RedirectTable(Struct):
    source: str = field(name="from")
    to: str = ""
    status: int = 301
    force: bool = False
    query: dict[str, str] = {}
    # The earlier name of `query`.
    params: dict[str, str] = {}
    conditions: dict[str, Any] = {}


class _HeaderTable(Struct):
    source: str = field(name="for")
    values: dict[str, str | list[str]]


class NetlifyFiles(Service):
    """Only `_redirects` and `_headers`. They are read so where the service is not known."""

    is_exact = False

    def redirects(self) -> Iterator[Redirect]:
        for where, words in redirect_lines(self.folder):
            if parsed := _parse_line(where, words):
                yield from _for_guests(*parsed)

    def redirect_pattern(self, source: str, root: str) -> PathPattern:
        """Unlike in a header's path, a `*` must end its segment, and a `:name` must start it."""
        # Each `*` starts a new stretch, and stands for any number of segments, or none.
        outline, stretches, names = "", [""], []
        for segment in unquote(root + source).removesuffix("/").split("/")[1:]:
            outline += "/:x" if segment.startswith(":") else f"/{segment}"
            if segment.startswith(":"):
                stretches[-1] += "/([^/]++)"
                names.append(segment)
            elif segment == "*":
                stretches[-1] += "(?![^/])"
                stretches.append("(?:/(.*?))??")
                names.append(":splat")
            elif segment.endswith("*"):
                stretches[-1] += f"/{re.escape(segment[:-1])}"
                stretches.append("(?:/?(.*?))??")
                names.append(":splat")
            else:
                stretches[-1] += f"/{re.escape(segment)}"
        # All but the last keep their first match, so that no pattern can take exponential time.
        regex = "".join(f"(?>{stretch})" for stretch in stretches[:-1]) + stretches[-1]
        return RegexPattern(outline, re.compile(regex, re.S), names)

    def headers(self) -> Iterator[RobotsHeader]:
        return robots_headers(header_blocks(self.folder))


class Netlify(NetlifyFiles):
    """The rules of netlify.toml come after those of the two files."""

    config_names = ("netlify.toml",)
    lowers_case = True

    def redirects(self) -> Iterator[Redirect]:
        yield from super().redirects()
        tables = self.settings(tomllib.loads).get("redirects")
        for number, table in valid_tables(tables, _RedirectTable):
            if table.to or _forwards(table.source, table.status):
                where, query = f"netlify.toml, redirect {number}", table.query or table.params
                rule = Redirect(where, table.source, table.to, table.status, table.force, query)
                yield from _for_guests(rule, table.conditions)

    def headers(self) -> Iterator[RobotsHeader]:
        yield from super().headers()
        tables = self.settings(tomllib.loads).get("headers")
        for number, table in valid_tables(tables, _HeaderTable):
            if says_noindex(
                (name, value if isinstance(value, str) else ",".join(value))
                for name, value in table.values.items()
            ):
                yield RobotsHeader(f"netlify.toml, header rule {number}", table.source)


def _parse_line(where: str, words: list[str]) -> tuple[Redirect, Collection[str]] | None:
    """`source [query] [target] [status[!]] [conditions]`, or None if Netlify rejects the line."""
    source, *rest = words
    query: list[str] = []
    target = ""
    if not (rest and _STATUS.match(rest[0])):
        while rest and not rest[0].startswith(_TARGET_STARTS):
            query.append(rest.pop(0))
        if not rest:
            return None
        target = rest.pop(0)
    status, *conditions = rest or ["301"]
    code = _STATUS.match(status)
    if not code or not (target or _forwards(source, int(code[0]))):
        return None
    rule = Redirect(where, source, target, int(code[0]), status.endswith("!"), _pairs(query))
    return rule, _pairs(conditions)


def _forwards(source: str, status: int) -> bool:
    """Only such a rule may lack a target."""
    return source.endswith("/*") and 200 <= status < 300


def _for_guests(rule: Redirect, conditions: Collection[str]) -> Iterator[Redirect]:
    """The rule, if a search engine meets it. That has no country, cookie or role to rely on."""
    # That one signs a proxy's requests, and holds for every visitor.
    names = set(map(str.lower, conditions)) - {"sign", "signed"}
    stays = rule.status == 200 and rule.target in ("", rule.source.replace("*", ":splat"))
    if not names:
        yield rule
    elif names == {"role"} and stays:
        # It admits some roles to the pages themselves, and so shuts out everyone else.
        yield replace(rule, forced=True, needs_login=True)


def _pairs(words: list[str]) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in words)
