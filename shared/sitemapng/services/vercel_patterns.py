"""The `source` of a Vercel rule, which path-to-regexp 6 reads: `/:lang(en|de)/docs/:path*`."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from sitemapng.services.path_patterns import RegexPattern
from sitemapng.services.safe_regex import compile_safely, may_match_slash

_SEGMENT = "[^/]+?"
_TEXT = re.compile(r"(?:\\.|[^\\*+?{}:(])*", re.S)
_NAME = re.compile(r"(?::(\w+))?", re.A)
_MODIFIER = re.compile(r"[*+?]?")
# Such a slash or dot belongs to the parameter after it, and is optional or repeated with it.
_PREFIX = re.compile(r"((?:\\.|[^\\])*?)([/.]?)", re.S)
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")


class _Part(NamedTuple):
    """Plain text has only a prefix."""

    prefix: str
    name: str = ""
    regex: str = ""
    suffix: str = ""
    modifier: str = ""

    @property
    def is_optional(self) -> bool:
        return self.modifier in ("?", "*")


def vercel_pattern(source: str, root: str = "") -> RegexPattern:
    """Its values are `$1`, `$2` and so on. Raises a ValueError worded to follow "because"."""
    parts = [part for part in (_Part(root), *_Reader(source).parts()) if any(part)]
    regex, ends_segment = "", True
    for part in reversed(parts):
        regex = _regex_of(part, ends_segment) + regex
        ends_segment = part.prefix.startswith("/") and (ends_segment or not part.is_optional)
    names = [f"${number}" for number, _ in enumerate(parameters(source), 1)]
    return RegexPattern(_outline(parts), compile_safely(regex), names)


def parameters(source: str) -> list[str]:
    """The name of each parameter in order, which is empty for a bare `(...)`."""
    return [part.name for part in _Reader(source).parts() if part.regex]


class _Reader:
    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0

    def parts(self) -> Iterator[_Part]:
        while self._at < len(self._source):
            text = self._take(_TEXT)
            if self._source.startswith((":", "("), self._at):
                split = _PREFIX.fullmatch(text)
                assert split
                yield _Part(_plain(split[1]))
                yield _Part(split[2], *self._parameter(), "", self._take(_MODIFIER))
                continue
            yield _Part(_plain(text))
            if self._at < len(self._source):
                self._expect("{")
                prefix, parameter, suffix = self._take(_TEXT), self._parameter(), self._take(_TEXT)
                self._expect("}")
                yield _Part(_plain(prefix), *parameter, _plain(suffix), self._take(_MODIFIER))

    def _parameter(self) -> tuple[str, str]:
        name = self._take(_NAME)[1:]
        if self._source.startswith(":", self._at) and not name:
            raise ValueError("a colon in its source has no name after it")
        if not self._source.startswith("(", self._at):
            return name, _SEGMENT if name else ""
        start, depth = self._at + 1, 0
        for token in re.compile(r"\\.|\(\?>?|[()]", re.S).finditer(self._source, self._at):
            if token[0] == ")":
                depth -= 1
            elif token[0][0] == "(":
                if token[0] != ("(?" if depth else "("):
                    break
                depth += 1
            if not depth and token.start() > start:
                self._at = token.end()
                regex = self._source[start : token.start()]
                return name, _ESCAPES.sub(lambda found: re.escape(unquote(found[0])), regex)
            if not depth:
                break
        raise ValueError("the parentheses in its source are not valid")

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._source, self._at)
        assert found
        self._at = found.end()
        return found[0]

    def _expect(self, character: str) -> None:
        if not self._source.startswith(character, self._at):
            raise ValueError(f"its source is not valid at character {self._at + 1}")
        self._at += 1


def _plain(text: str) -> str:
    return unquote(re.sub(r"\\(.)", r"\1", text))


def _regex_of(part: _Part, ends_segment: bool) -> str:
    """`ends_segment` says that only a slash or the end can follow."""
    prefix, suffix = re.escape(part.prefix), re.escape(part.suffix)
    if not part.regex:
        return f"(?:{prefix}{suffix}){part.modifier}" if part.modifier else prefix + suffix
    one = last = f"(?:{part.regex})"
    # What fills the rest of a segment has one end, so no other way to match it needs trying.
    if not may_match_slash(part.regex):
        if (part.suffix + part.prefix).startswith("/"):
            one = f"(?>{one}(?=/))"
        if part.suffix.startswith("/") or (ends_segment and not part.suffix):
            last = f"(?>{last}(?![^/]))"
    # To repeat `.*` adds nothing.
    if part.modifier in ("*", "+") and part.regex not in (".*", ".+"):
        last = f"(?:{one}{suffix}{prefix})*{last}"
    return f"(?:{prefix}({last}){suffix}){'?' * part.is_optional}"


def _outline(parts: list[_Part]) -> str:
    """A pattern in the common syntax that matches at least the same paths."""
    outline = ""
    for part in parts:
        if part.modifier:
            return f"{outline or '/'}*"
        if part.regex not in ("", _SEGMENT):
            return f"{outline}{part.prefix}*"
        outline += part.prefix + ":x" * bool(part.regex) + part.suffix
    return outline
