"""The files that a page is made of."""

import os
from collections.abc import Iterator
from pathlib import Path

from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems


def sources_of(entry: Entry) -> tuple[str, ...]:
    return (entry.source_path, *entry.includes) if entry.source_path else entry.includes


def has_only_creation_date(entry: Entry) -> bool:
    return entry.created is not None and entry.created == entry.lastmod


def states_its_date(entry: Entry) -> bool:
    """A post's creation date does not count, because a later edit overrides it."""
    return entry.lastmod is not None and entry.lastmod != entry.created


def is_storable_file(path: str) -> bool:
    """A file's name need not be UTF-8, but all that an entry holds must be."""
    return os.path.isfile(path) and path.encode(errors="ignore").decode() == path


class NamedSources:
    """Finds the files that `sitemap.sources` names. Many pages can share one pattern."""

    def __init__(self, folder: Path, problems: Problems) -> None:
        self._folder = folder
        self._problems = problems
        self._found: dict[str, list[str]] = {}

    def add_to_includes(self, entry: Entry) -> None:
        paths = set(entry.includes)
        for pattern in entry.source_patterns:
            if pattern not in self._found:
                self._found[pattern] = list(self._files(pattern.replace("\\", "/")))
            if not self._found[pattern]:
                message = f"sitemap.sources: '{pattern}' matches no file in {self._folder}"
                self._problems.warn("no-such-source", message, entry.origin)
            paths.update(self._found[pattern])
        entry.includes, entry.source_patterns = tuple(sorted(paths - {entry.source_path})), ()

    def _files(self, pattern: str) -> Iterator[str]:
        from glob import escape, glob

        # As in .gitignore, a leading slash stands for the project's folder.
        pattern = pattern.lstrip("/")
        if os.path.exists(self._folder / pattern):
            pattern = escape(pattern)
        for wanted in (pattern, f"{pattern}/**"):
            for name in glob(wanted, root_dir=self._folder, recursive=True) if pattern else ():
                if is_storable_file(path := os.path.normpath(self._folder / name)):
                    yield path
