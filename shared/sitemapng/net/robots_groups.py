"""The groups of a robots.txt, and which paths each forbids, as in RFC 9309.

Protego does the same for one URL at a time, which slows the shop benchmark by 9%.
"""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from math import isfinite
from urllib.parse import quote, unquote

from sitemapng.model.matching import Expression, Matcher, Texts, best_fragment, with_gaps
from sitemapng.model.spellings import INDEX, decoded

# Search engines forgive these misspellings, and a missing colon.
_LINE = re.compile(
    r"^[ \t]*(?:(user[- ]?agent)|(allow)|(diss?all?ow|diasllow|disallaw)|(crawl[- ]delay))"
    r"(?:[ \t]*:|[ \t])([^#\r\n]*)",
    re.I | re.M,
)


class Group:
    """What one crawler is told."""

    def __init__(self) -> None:
        self.rules: set[tuple[str, bool]] = set()
        self.delay = 0.0

    @property
    def bars_everything(self) -> bool:
        bars = any(re.fullmatch(r"/|/?\*+\$?", pattern) for pattern, _ in self.rules)
        return bars and not any(allows for _, allows in self.rules)

    def forbidden(self, paths: Texts) -> set[int]:
        """The positions of those `decoded` paths, each with its query, that it may not fetch."""
        matcher, allows = self._ranked
        return {row for row, rank in matcher.winners(paths).items() if not allows[rank]}

    def line_to_allow(self, path: str) -> str:
        """A line that lets crawlers fetch a sitemap, and the parts that are named after it."""
        pattern = re.sub(r"(/[A-Za-z]+)[^/?]*(\.\w+)$", r"\1*\2", path) + "$"
        # It must be as long as the rules that it overrides, and a further `*` changes nothing else.
        barring = [
            len(_encoded(rule))
            for rule, allows in self.rules
            if not allows and _expression(rule).regex.match(decoded(path))
        ]
        stars = "*" * (max(barring, default=0) - len(_encoded(pattern)))
        at = pattern.rfind("*")
        return f"Allow: {pattern[:at]}{stars}{pattern[at:]}"

    @cached_property
    def _ranked(self) -> tuple[Matcher, list[bool]]:
        """The longest rule wins, and of two as long, the one that allows."""
        rules = sorted(self.rules, key=lambda rule: (len(_encoded(rule[0])), rule[1]))
        return Matcher(_expression(pattern) for pattern, _ in rules), [allow for _, allow in rules]


def read_groups(text: str) -> dict[str, Group]:
    """By the crawler's name in lower case. Several groups for one name count as one."""
    groups: defaultdict[str, Group] = defaultdict(Group)
    current: list[Group] = []
    names_go_on = False
    for agent, allow, _, delay, value in _LINE.findall(text.replace("\r", "\n")):
        value = value.strip()
        if agent:
            name = re.search(r"[a-z_-]+|^\*(?!\S)|$", value.lower())
            current = [*(current if names_go_on else ()), groups[name[0] if name else ""]]
        for group in () if agent or not value else current:
            if delay:
                with suppress(ValueError):
                    group.delay = max(float(value), 0) if isfinite(float(value)) else 0
                continue
            group.rules.add((value, bool(allow)))
            if allow and value.endswith(f"/{INDEX}"):
                group.rules.add((value.removesuffix(INDEX) + "$", True))
        names_go_on = bool(agent)
    return dict(groups)


def _encoded(pattern: str) -> str:
    return quote(unquote(pattern), safe="/*$?=&")


def _expression(pattern: str) -> Expression:
    # A stray % is a plain one, as in a clean URL.
    whole = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", pattern.removesuffix("$"))
    path, mark, query = whole.partition("?")
    pieces = decoded(path.replace("*", "\0") + mark + query.replace("*", "\0")).split("\0")
    regex = with_gaps(list(map(re.escape, pieces)), ".") + r"\Z" * pattern.endswith("$")
    return Expression(re.compile(regex, re.S), best_fragment(pieces))
