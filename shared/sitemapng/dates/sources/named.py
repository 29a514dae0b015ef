"""The source files that users name, in a page's metadata or in the option `sources`."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates.entry_notes import DateNotes, storable
from sitemapng.model.entry import Entry
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import Problems
from sitemapng.model.urls import BaseUrl

_INCLUDE = re.compile(r"""\{%-?\s*include\s+["']([^"']+)""")


def template_files(name: str, folders: Sequence[str | Path]) -> Iterator[str]:
    """A template and those that it includes. The one that it extends is the theme."""
    names = [name]
    for each in names:
        if path := next(filter(Path.is_file, (Path(folder, each) for folder in folders)), None):
            yield os.path.abspath(path)
            included = _INCLUDE.findall(path.read_text("utf-8", "replace"))
            names += [other for other in dict.fromkeys(included) if other not in names]


class NamedSources:
    """Many pages can share one glob, which is then searched for once."""

    def __init__(self, config: Config, base: BaseUrl, problems: Problems) -> None:
        self._folder, self._base, self._problems = config.folder, base, problems
        self._options = [
            (Patterns(urls), [globs] if isinstance(globs, str) else globs)
            for urls, globs in config.sources.items()
        ]
        self._found: dict[str, list[str]] = {}

    def of(self, entry: Entry) -> tuple[str, ...]:
        notes = DateNotes.of(entry)
        paths = set(notes.named_sources)
        for glob in notes.source_patterns:
            paths.update(self._files(glob, "sitemap.sources", entry.origin))
        for urls, globs in self._options:
            if urls.match(self._base.below(entry.url) or "", entry.filename):
                paths.update(*(self._files(glob, "option 'sources'", None) for glob in globs))
        return tuple(sorted(paths - {notes.source_path}))

    def _files(self, glob: str, setting: str, origin: str | None) -> list[str]:
        if is_new := glob not in self._found:
            self._found[glob] = list(self._matches(glob.replace("\\", "/")))
        if not self._found[glob] and (is_new or origin):
            message = f"{setting}: '{glob}' matches no file in {self._folder}"
            self._problems.warn("no-such-source", message, origin)
        return self._found[glob]

    def _matches(self, pattern: str) -> Iterator[str]:
        from glob import escape, glob

        # As in .gitignore, a leading slash stands for the project's folder.
        pattern = pattern.lstrip("/")
        if os.path.exists(self._folder / pattern):
            pattern = escape(pattern)
        for wanted in (pattern, f"{pattern}/**"):
            for name in glob(wanted, root_dir=self._folder, recursive=True) if pattern else ():
                if (path := storable(self._folder / name)) and os.path.isfile(path):
                    yield path
