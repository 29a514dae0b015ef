"""gitignore-style patterns on the URL path below the base."""

import re
from collections.abc import Iterable
from unicodedata import normalize
from urllib.parse import unquote

from sitemapng.model.limits import MAX_URL_LENGTH

# gitignore has no way to name the root, so the home page is matched under a name that no page has.
_HOME = "\x01"
_INDEX = "index.html"


class Patterns:
    """A list of patterns, or one text with a pattern on each line. `/` is the home page."""

    def __init__(self, patterns: str | Iterable[str]) -> None:
        lines = patterns.splitlines() if isinstance(patterns, str) else patterns
        self.lines = [line.strip() for line in lines if line.strip()]
        if self.lines:
            from pathspec import GitIgnoreSpec

            rules = [(line, rule) for line in self.lines for rule in _rules_for(line)]
            self._origins = [line for line, _ in rules]
            self._spec = GitIgnoreSpec.from_lines(rule for _, rule in rules)
            self._names_index = any(line.endswith(_INDEX) for line in self.lines)

    def __bool__(self) -> bool:
        return bool(self.lines)

    def match(self, below_base: str) -> str | None:
        """The pattern that selects an encoded path, with or without its query."""
        if not self.lines:
            return None
        path, _, query = below_base.partition("?")
        found = self._check(path or _HOME) or (self._check(below_base) if query else None)
        # `a/index.html` names the page `a/`, though `*.html` does not.
        if not found and self._names_index and path[-1:] in ("", "/"):
            found = self._check(path + _INDEX)
            return found if found and found.endswith(_INDEX) else None
        return found

    def _check(self, path: str) -> str | None:
        result = self._spec.check_file(_decoded(path), separators=())
        return self._origins[result.index] if result.include and result.index is not None else None


def _rules_for(line: str) -> list[str]:
    # Either would match nothing, and leave in what was meant to stay out.
    if re.match(r"!?https?://", line, re.I):
        raise ValueError("a pattern is a path below the base URL, such as /private/, not a URL")
    if len(line) > MAX_URL_LENGTH:
        raise ValueError("a pattern is longer than any URL")
    rule = _decoded(re.sub(r"^(!?)\./", r"\1/", line))
    if rule.removeprefix("!") in ("/", "/" + _INDEX):
        root = rule.removesuffix(_INDEX)
        return [root + _HOME, root + _INDEX]
    return [rule]


def _decoded(text: str) -> str:
    # macOS spells ö as two characters.
    return normalize("NFC", unquote(text))
