"""Netlify serves a file in spite of a rule, unless that is forced, and ignores a final slash."""

import re
import tomllib
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from sitemapng.services.rule_files import (
    header_blocks,
    redirect_lines,
    robots_headers,
    says_noindex,
)
from sitemapng.services.service import Redirect, RobotsHeader, Service, valid_tables

# `source [query] [target] [status[!]] [conditions]`. Compiled on use, as most builds have none.
_LINE = (
    r"(?P<source>(?:/|https?://)\S*)(?P<query>(?: [^\s/=]+=\S*)*?)"
    r"(?: (?!\d{3}!?(?: |$))(?P<target>(?![^\s/?]+=)\S+))?"
    r"(?: (?P<status>\d{3})(?P<forced>!)?)?(?P<conditions>(?: [^\s/=]+=\S*)*)"
)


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
            line = re.fullmatch(_LINE, " ".join(words), re.I)
            if line and (line["target"] or line["status"]):
                target, status = line["target"] or "", int(line["status"] or 301)
                query = _pairs(line["query"])
                rule = Redirect(where, line["source"], target, status, bool(line["forced"]), query)
                yield from _for_guests(rule, _pairs(line["conditions"]))

    def headers(self) -> Iterator[RobotsHeader]:
        return robots_headers(header_blocks(self.folder))


class Netlify(NetlifyFiles):
    """The rules of netlify.toml come after those of the two files."""

    config_names = ("netlify.toml",)

    def redirects(self) -> Iterator[Redirect]:
        yield from super().redirects()
        tables = self.settings(tomllib.loads).get("redirects")
        for number, table in valid_tables(tables, _RedirectTable):
            if table.to or table.status == 200:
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


def _for_guests(rule: Redirect, conditions: Collection[str]) -> Iterator[Redirect]:
    """The rule, if a search engine meets it. That has no country, cookie or role to rely on."""
    # That one signs a proxy's requests, and holds for every visitor.
    names = set(map(str.lower, conditions)) - {"signed"}
    stays = rule.status == 200 and rule.target in ("", rule.source.replace("*", ":splat"))
    if not names:
        yield rule
    elif names == {"role"} and stays:
        # It admits some roles to the pages themselves, and so shuts out everyone else.
        yield replace(rule, forced=True, needs_login=True)


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in text.split())
