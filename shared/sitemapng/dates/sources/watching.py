"""Find the files that each page is rendered from, by watching what its rendering reads."""

import os
import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates.entry_notes import storable
from sitemapng.dates.history.repository import root_of
from sitemapng.dates.sources.reading import Reading, start_reading, stop_reading
from sitemapng.model.problems import Problems

_INSTALLED = re.compile(r"[/\\](site-packages|dist-packages|\.git)[/\\]")


class SourceWatcher:
    """Call `start` and `stop` around the rendering of each page, then ask for `includes`."""

    def __init__(
        self,
        config: Config,
        folder: str | Path,
        theme_folders: Iterable[str | Path],
        problems: Problems,
    ) -> None:
        """`folder` holds the site's sources, or a temporary copy of them."""
        self._problems = problems
        self._folder = _prefix(folder)
        self._project = str(config.folder)
        self._themes = tuple(_prefix(folder) for folder in theme_folders)
        self._pages: dict[Hashable, tuple[str | None, Reading]] = {}
        self._roots = cache(_project_root)

    def start(self) -> None:
        start_reading()

    def stop(
        self, page: Hashable, source_path: str | Path | None, *, is_empty: bool = False
    ) -> None:
        """An empty page is never rendered, so ignore it when finding what all pages read."""
        reading = stop_reading()
        path = os.path.abspath(source_path) if source_path else None
        if reading is not None and not (is_empty and reading.paths <= {path}):
            self._pages[page] = (path, reading)

    def add(self, page: Hashable, source_path: str | Path, read: Iterable[str | Path]) -> None:
        reading = Reading()
        reading.paths = set(map(os.path.abspath, read))
        self._pages[page] = (os.path.abspath(source_path), reading)

    def includes(self) -> dict[Hashable, tuple[str, ...]]:
        """For each page that has any, the project's other files that its content comes from."""
        stop_reading()  # The last page may have failed to render.
        for name in {name for _, own in self._pages.values() for name in own.unknown_packages}:
            message = (
                f"this release of {name} works in a way that sitemapng does not know, so a page's "
                "date may miss changes to the files that it shows. Upgrade both packages."
            )
            self._problems.info("neighbour-changed", message)
        real = cache(os.path.realpath)
        read = [reading.paths for _, reading in self._pages.values()]
        # What every page reads, such as appended abbreviations, is part of the theme.
        everywhere = set.intersection(*read) if len(read) > 1 else set()
        found = {}
        for page, (own, reading) in self._pages.items():
            if others := (reading.paths - everywhere - {own}) | reading.modules:
                folders = (self._project, os.path.dirname(own or "") or self._project)
                roots = tuple(filter(None, map(self._roots, folders)))
                others = {_original(real(path), roots, self._project) for path in others}
                others.discard(real(own or ""))
                inside = (*roots, self._folder)
                kept = [p for p in others if p.startswith(inside) and not _INSTALLED.search(p)]
                if kept := [path for path in kept if self._is_content(path, own)]:
                    found[page] = tuple(sorted(kept))
        return found

    def _is_content(self, path: str, page: str | None) -> bool:
        if not (storable(path) and os.path.isfile(path)):
            return False
        themes = [folder for folder in self._themes if path.startswith(folder)]
        # A theme's folder that holds the pages too, such as `custom_dir: .`, is not all theme.
        if page and themes and os.path.realpath(page).startswith(max(themes)):
            return not path.endswith(".html")
        return not themes


def _prefix(folder: str | Path) -> str:
    return os.path.join(os.path.realpath(folder), "")


def _original(path: str, roots: Iterable[str], project: str) -> str:
    """CI often installs the project, and mkdocstrings then shows that copy of a module."""
    if path.endswith(".py") and (installed := _INSTALLED.search(path)):
        for folder in (_prefix(project), *roots):
            for layout in ("", "src"):
                original = os.path.join(folder, layout, path[installed.end() :])
                with suppress(OSError):
                    if Path(original).read_bytes() == Path(path).read_bytes():
                        return original
    return path


def _project_root(folder: str) -> str | None:
    """The repository of a folder, or the one that has that repository as a submodule."""
    root = root_of(folder)
    if root and os.path.isfile(f"{root}/.git") and root != os.path.dirname(root):
        return _project_root(os.path.dirname(root)) or _prefix(root)
    return root and _prefix(root)
