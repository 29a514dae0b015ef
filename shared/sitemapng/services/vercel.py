"""Vercel follows vercel.json, as `@vercel/routing-utils` reads it, and no file in the folder."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import unquote

from msgspec import Struct, ValidationError, convert

from sitemapng.model.spellings import Style, clean_style
from sitemapng.services.path_patterns import PathPattern
from sitemapng.services.rule_files import says_noindex
from sitemapng.services.safe_regex import compile_safely
from sitemapng.services.service import Condition, Redirect, RobotsHeader, Service
from sitemapng.services.vercel_patterns import parameters, vercel_pattern

_PERSONAL = ("accept-language", "authorization", "cookie", "x-vercel-ip-country")


class _Condition(Struct):
    type: Literal["host", "header", "cookie", "query"]
    key: str = ""
    value: Any = ".*"


class _Rule(Struct, kw_only=True):
    source: str
    has: list[_Condition] = []
    missing: list[_Condition] = []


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
        settings = self.settings(json.loads)
        for key in ("routes", "bulkRedirectsPath"):
            if _may_hide_pages(key, settings.get(key)):
                self.skipped[f"vercel.json, '{key}'"] = "only 'redirects' and 'headers' are read"
        for where, table in _numbered(settings.get("redirects"), "redirect"):
            with self._skipping(where):
                rule = convert(table, _RedirectRule)
                if (conditions := _conditions(rule)) is not None:
                    yield Redirect(where, _source(rule), _target(rule), 308, conditions=conditions)

    def headers(self) -> Iterator[RobotsHeader]:
        for where, table in _numbered(self.settings(json.loads).get("headers"), "header rule"):
            with self._skipping(where):
                rule = convert(table, _HeaderRule)
                tags = [(h.key, h.value) for h in rule.headers if h.key.lower() == "x-robots-tag"]
                if tags and (conditions := _conditions(rule)) is not None:
                    yield RobotsHeader(where, _source(rule), says_noindex(tags), conditions)

    def redirect_pattern(self, source: str, root: str) -> PathPattern:
        return vercel_pattern(source, unquote(root))

    header_pattern = redirect_pattern

    @contextmanager
    def _skipping(self, where: str) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            self.skipped[where] = f"it is not valid ({error})"
        except ValueError as error:
            self.skipped[where] = str(error)


def _numbered(tables: object, kind: str) -> Iterator[tuple[str, object]]:
    for number, table in enumerate(tables if isinstance(tables, list) else (), 1):
        yield f"vercel.json, {kind} {number}", table


def _may_hide_pages(key: str, value: object) -> bool:
    """Most `routes` only rewrite."""
    hiding = r'"status": [345]|"location":|"x-robots-tag":'
    return bool(re.search(hiding, json.dumps(value), re.I) if key == "routes" else value)


def _source(rule: _Rule) -> str:
    """Raises a ValueError unless it can be matched."""
    if not rule.source.startswith("/"):
        raise ValueError("its source does not start with a slash")
    vercel_pattern(rule.source)
    return rule.source


def _target(rule: _RedirectRule) -> str:
    """The destination, with `$1` for the first parameter, and so on."""
    numbers = {name: f"${number}" for number, name in enumerate(parameters(rule.source), 1)}
    parameter = r":(\w+)(?:[*+]|\?(?![\w%]))?"
    return re.sub(parameter, lambda found: numbers.get(found[1], found[0]), rule.destination)


def _conditions(rule: _Rule) -> tuple[Condition, ...] | None:
    """Those that depend on the URL, or None if a search engine never meets the rule."""
    # It sends no cookie. Nor can we rely on a header that tells its country or language.
    for each in rule.has:
        if each.type == "cookie" or (each.type == "header" and each.key.lower() in _PERSONAL):
            return None
    conditions = []
    for is_wanted, given in ((True, rule.has), (False, rule.missing)):
        for each in given:
            if each.type == "header":
                raise ValueError(f"it depends on the request's header '{each.key}'")
            if each.type != "cookie":
                if not isinstance(each.value, str):
                    raise ValueError("the value of its condition is not a text")
                # A group's name matters only for the destination.
                value = compile_safely(re.sub(r"\(\?<\w+>", "(", each.value))
                conditions.append(Condition(each.key or None, value, is_wanted))
    return tuple(conditions)
