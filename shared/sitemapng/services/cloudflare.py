"""Cloudflare follows each rule that its parser accepts, and serves `a.html` as `/a`.

The parser is `parseRedirects.ts` and `parseHeaders.ts` in cloudflare/workers-sdk.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from sitemapng.model.spellings import Style, bare_style, clean_style
from sitemapng.model.urls import origin_of
from sitemapng.services.path_patterns import WILDCARD, wildcard_names
from sitemapng.services.rule_files import header_blocks, redirect_lines, robots_headers
from sitemapng.services.service import Redirect, RobotsHeader, Service

_STATUSES = ("200", "301", "302", "303", "307", "308")
_MAX_STATIC_RULES = 2_000
_MAX_DYNAMIC_RULES = 100
# The documented limit is 100, and the parser takes one more.
_MAX_HEADER_RULES = 101


class CloudflarePages(Service):
    def style(self) -> Style | None:
        # What is not a built file may be served by a function.
        return lambda url, file: clean_style(url, file) if file else url

    def redirects(self) -> Iterator[Redirect]:
        rules: dict[str, Redirect] = {}
        static = dynamic = 0
        for where, words in redirect_lines(self.folder):
            if len(words) not in (2, 3) or words[0].startswith("https://"):
                continue
            source, target, status = (*words, "302")[:3]
            source = "/" + _without_query(source).removeprefix("/")
            # From the first wildcard on, every rule counts as dynamic.
            if dynamic or WILDCARD.search(source):
                if (dynamic := dynamic + 1) > _MAX_DYNAMIC_RULES:
                    break
            elif (static := static + 1) > _MAX_STATIC_RULES:
                continue
            loops = source.endswith(("/", "/*")) and re.fullmatch(r"(/.*)?/index(\.html)?", target)
            if status in _STATUSES and target.startswith(("/", "https://")) and not loops:
                rules.setdefault(source, Redirect(where, source, target, int(status)))
        for rule in rules.values():
            if _can_match(rule.source) and (rule.status != 200 or rule.target[0] == "/"):
                yield rule

    def headers(self) -> Iterator[RobotsHeader]:
        blocks = [
            (_without_query(source), lines)
            for source, lines in header_blocks(self.folder)
            if source.startswith(("/", "https://")) and source.count("*") < 2
        ]
        # A second block for one source replaces the first.
        rules = robots_headers(dict(blocks[:_MAX_HEADER_RULES]).items())
        return (rule for rule in rules if _can_match(rule.source))


class CloudflareWorkers(CloudflarePages):
    """The static assets of a Worker. Its config can choose another spelling."""

    config_names = ("wrangler.json", "wrangler.jsonc", "wrangler.toml")

    def style(self) -> Style | None:
        handling = self.settings(_html_handling).get("html_handling")

        def spelled(url: str, file: str | None) -> str:
            if not file:
                return url
            if handling == "force-trailing-slash" and file.endswith(".html"):
                url = bare_style(url, file) + "/"
            else:
                url = (bare_style if handling == "drop-trailing-slash" else clean_style)(url, file)
            # It redirects `/c++/` to `/c%2B%2B/`.
            origin = origin_of(url)
            return origin + quote(url.removeprefix(origin), safe="/%!'()*")

        return None if handling == "none" else spelled


def _html_handling(text: str) -> dict[str, str]:
    """One pattern finds the setting in all three formats, and passes over comments."""
    setting = r"""["']?(html_handling)["']?\s*[:=]\s*["']([\w-]+)"""
    found = re.findall(rf'{setting}|"[^"\n]*"|(?:#|//).*|/\*(?s:.*?)\*/', text)
    return dict(reversed(found))


def _can_match(source: str) -> bool:
    """No wildcard may stand twice, and a request has its escapes in capitals."""
    names = wildcard_names(source)
    return len(set(names)) == len(names) and not re.search("%[0-9A-F]?[a-f]", source)


def _without_query(source: str) -> str:
    return re.split("[?#]", source)[0]
