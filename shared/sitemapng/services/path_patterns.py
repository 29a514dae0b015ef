"""The paths that a hosting service's rule files match: `/a`, `/blog/*` and `/:year/:slug`."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar

_Value = TypeVar("_Value")
WILDCARD = re.compile(r"(\*|:[A-Za-z]\w*)")


class PathPattern:
    """`*` is any text, which is then called `:splat`. `:name` is any text without a slash."""

    def __init__(self, text: str) -> None:
        self.text = text

    def values(self, path: str) -> dict[str, str] | None:
        """What each wildcard stands for in a path, or None if the path does not match."""
        if (match := self._regex.fullmatch(path)) is None:
            return None
        return dict(zip(wildcard_names(self.text), match.groups(), strict=True))

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        start, *rest = WILDCARD.split(self.text)
        wildcards, texts = rest[::2], rest[1::2]
        last_splat = max((at for at, name in enumerate(wildcards) if name == "*"), default=None)
        parts = [re.escape(start)]
        for at, (name, text) in enumerate(zip(wildcards, texts, strict=True)):
            part = ("(.*?)" if name == "*" else "([^/]+?)") + re.escape(text)
            # All but two keep their first match, so that no pattern can take exponential time.
            parts.append(part if at in (last_splat, len(wildcards) - 1) else f"(?>{part})")
        return re.compile("".join(parts), re.S)


class RegexPattern(PathPattern):
    """A service's own syntax. `outline` matches at least the same paths, for the index."""

    def __init__(self, outline: str, regex: re.Pattern[str], names: Sequence[str]) -> None:
        super().__init__(outline)
        self._regex, self._names = regex, names

    def values(self, path: str) -> dict[str, str] | None:
        match = self._regex.fullmatch(path)
        return dict(zip(self._names, match.groups(""), strict=True)) if match else None


class PathIndex(Generic[_Value]):
    """A tree of path segments, so that a path meets a few of thousands of patterns."""

    def __init__(self) -> None:
        self._below: dict[str, PathIndex[_Value]] = {}
        self._ending: list[_Value] = []
        # By the text that stands before a `*` in the next segment.
        self._open: dict[str, list[_Value]] = {}
        self._open_lengths: set[int] = set()

    def add(self, pattern: str, value: _Value) -> None:
        node = self
        for segment in _segments(pattern):
            start, *wildcards = WILDCARD.split(segment)
            if "*" in wildcards:
                node._open.setdefault(start, []).append(value)
                node._open_lengths.add(len(start))
                return
            # No segment is a slash, so that stands for any.
            node = node._below.setdefault("/" if wildcards else segment, PathIndex())
        node._ending.append(value)

    def candidates(self, path: str) -> list[_Value]:
        """The values of all patterns that may match, with or without a final slash."""
        found: list[_Value] = []
        nodes = [self]
        for segment in (*_segments(path), None):
            deeper = []
            for node in nodes:
                start = segment or ""
                for length in node._open_lengths:
                    if length <= len(start):
                        found += node._open.get(start[:length], ())
                if segment is None:
                    found += node._ending
                    continue
                if segment in node._below:
                    deeper.append(node._below[segment])
                if "/" in node._below:
                    deeper.append(node._below["/"])
            if not (nodes := deeper):
                break
        return found


def wildcard_names(pattern: str) -> list[str]:
    return [name.replace("*", ":splat") for name in WILDCARD.findall(pattern)]


def _segments(path: str) -> list[str]:
    return path.removesuffix("/").split("/")[1:]
