"""gitignore-style patterns on the URL path below the base."""

from collections.abc import Iterable
from urllib.parse import unquote

# gitignore has no way to name the root, so the home page is matched under this name.
_HOME = "index.html"


class Patterns:
    """A list of patterns, or one text with a pattern on each line. `/` is the home page."""

    def __init__(self, patterns: str | Iterable[str]) -> None:
        lines = patterns.splitlines() if isinstance(patterns, str) else patterns
        self.lines = [line.strip() for line in lines if line.strip()]
        if self.lines:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(
                unquote(line + _HOME if line in ("/", "!/") else line) for line in self.lines
            )

    def __bool__(self) -> bool:
        return bool(self.lines)

    def match(self, below_base: str) -> str | None:
        """The pattern that selects an encoded path, with or without its query."""
        if not self.lines:
            return None
        path, _, query = below_base.partition("?")
        for candidate in (path, below_base) if query else (path,):
            result = self._spec.check_file(unquote(candidate) or _HOME, separators=())
            if result.include and result.index is not None:
                return self.lines[result.index]
        return None
