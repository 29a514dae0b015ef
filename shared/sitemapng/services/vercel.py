"""Vercel follows vercel.json, as `@vercel/routing-utils` reads it, and no file in the folder."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from sitemapng.model.spellings import Style, clean_style
from sitemapng.services.rule_files import says_noindex
from sitemapng.services.service import Redirect, RobotsHeader, Service, valid_tables


class _Rule(Struct, kw_only=True):
    source: str
    # Conditions, such as a host or a cookie.
    has: list[Any] = []
    missing: list[Any] = []


class _RedirectRule(_Rule):
    destination: str


class _Header(Struct):
    key: str
    value: str


class _HeaderRule(_Rule):
    headers: list[_Header]


class Vercel(Service):
    config_names = ("vercel.json",)

    def style(self) -> Style | None:
        settings = self.settings(json.loads)
        is_clean, has_slash = settings.get("cleanUrls"), settings.get("trailingSlash")

        def spelled(url: str, file: str | None) -> str:
            url = clean_style(url, file) if is_clean else url
            name = url.removesuffix("/").rpartition("/")[2]
            # It takes `/releases/1.2/` for a file, which gets no slash.
            if has_slash is False or (has_slash and re.fullmatch(r".+\.\w+", name)):
                return url.removesuffix("/")
            return url.removesuffix("/") + "/" if has_slash and "." not in name else url

        return spelled if is_clean or has_slash is not None else None

    def redirects(self) -> Iterator[Redirect]:
        for number, rule in valid_tables(self.settings(json.loads).get("redirects"), _RedirectRule):
            for source, target in _patterns(rule, rule.destination):
                yield Redirect(f"vercel.json, redirect {number}", source, target, 308)

    def headers(self) -> Iterator[RobotsHeader]:
        for number, rule in valid_tables(self.settings(json.loads).get("headers"), _HeaderRule):
            tags = [(h.key, h.value) for h in rule.headers if h.key.lower() == "x-robots-tag"]
            for source, _ in _patterns(rule) if tags else ():
                yield RobotsHeader(f"vercel.json, header rule {number}", source, says_noindex(tags))


def _patterns(rule: _Rule, target: str = "") -> Iterator[tuple[str, str]]:
    """A rule's source and target in our syntax.

    One with a condition, or with a regular expression other than a final `(.*)`, gives none.
    """
    match = re.fullmatch(r"([^(){}*+?\\]*?)(?:/(:\w+)?(\(\.\*\)|[*+]))?", rule.source)
    if match is None or rule.has or rule.missing:
        return
    start, name, end = match.groups("")
    in_target = re.compile(rf"/{name}\b[*+]?" if name else r"/\$1")
    if end in ("", "*"):
        yield start, (in_target.sub("", target) or "/") if end else target
    if end:
        # `:name*` and `:name+` stand for whole segments, and so match no final slash.
        last = "" if end == "(.*)" else ":last"
        yield f"{start}/*{last}", in_target.sub(f"/:splat{last}", target)
