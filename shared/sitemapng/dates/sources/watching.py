"""Find the files that each page is rendered from, by watching what its rendering reads."""

import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from threading import get_ident
from types import FrameType
from typing import Any

from sitemapng.config import Config
from sitemapng.dates.entry_notes import storable
from sitemapng.dates.history.repository import root_of
from sitemapng.model.problems import Problems

# Ignore what these read: it is code or settings, not the page's content.
_OTHER_READERS = ("importlib", "griffe", "_griffe", "warnings", "traceback", "configparser")
_FRAMES_TO_A_READER = 8
_JINJA_LOADERS = ("get_template", "select_template")
_INSTALLED = re.compile(r"[/\\](site-packages|dist-packages|\.git)[/\\]")
_ANCHOR = re.compile(r'\sid="(\w[\w.]*)"')


class _Reading:
    """What has been read since a page's rendering began."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        # The modules of the objects that mkdocstrings shows.
        self.modules: set[str] = set()
        self.thread = get_ident()
        # mkdocstrings is running, and its templates count as part of the theme.
        self.in_handler = False
        # The packages that could not be watched, because their internals have changed.
        self.unknown_packages: set[str] = set()


# Python cannot remove an audit hook, so one serves every watcher.
_reading: _Reading | None = None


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
        self._pages: dict[Hashable, tuple[str | None, _Reading]] = {}
        self._roots = cache(_project_root)

    def start(self) -> None:
        global _reading
        _watch_open()
        _reading = _Reading()
        for name, watch in (("jinja2", _watch_jinja), ("mkdocstrings", _watch_mkdocstrings)):
            if (module := sys.modules.get(name)) and not watch(module):
                _reading.unknown_packages.add(name)

    def stop(
        self, page: Hashable, source_path: str | Path | None, *, is_empty: bool = False
    ) -> None:
        """An empty page is never rendered, so ignore it when finding what all pages read."""
        global _reading
        reading, _reading = _reading, None
        path = os.path.abspath(source_path) if source_path else None
        if reading is not None and not (is_empty and reading.paths <= {path}):
            self._pages[page] = (path, reading)

    def add(self, page: Hashable, source_path: str | Path, read: Iterable[str | Path]) -> None:
        reading = _Reading()
        reading.paths = set(map(os.path.abspath, read))
        self._pages[page] = (os.path.abspath(source_path), reading)

    def includes(self) -> dict[Hashable, tuple[str, ...]]:
        """For each page that has any, the project's other files that its content comes from."""
        global _reading
        _reading = None  # The last page may have failed to render.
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


def _note(path: object, frame: FrameType | None = None) -> None:
    reading = _reading
    if reading is None or reading.thread != get_ident() or not isinstance(path, str | os.PathLike):
        return
    for _ in range(_FRAMES_TO_A_READER):
        if frame is None:
            break
        if str(frame.f_globals.get("__name__")).partition(".")[0] in _OTHER_READERS:
            return
        frame = frame.f_back
    reading.paths.add(os.path.abspath(os.fsdecode(path)))


def _on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _reading is not None:
        path, _, flags = arguments
        caller = sys._getframe().f_back
        # A template is noted when it is asked for, since Jinja opens it only the first time.
        is_jinja = caller is not None and caller.f_globals.get("__name__") == "jinja2.loaders"
        if not (is_jinja or flags & (os.O_WRONLY | os.O_RDWR)):
            _note(path, caller)


@cache
def _watch_open() -> None:
    sys.addaudithook(_on_audit)


@cache
def _watch_jinja(jinja: Any) -> bool:
    def watched(load: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(load)
        def load_and_note(*arguments: Any, **options: Any) -> Any:
            template = load(*arguments, **options)
            if _reading is not None and not _reading.in_handler:
                _note(getattr(template, "filename", None))
            return template

        return load_and_note

    return all(_patch(jinja, "Environment", name, watched) for name in _JINJA_LOADERS)


@cache
def _watch_mkdocstrings(mkdocstrings: Any) -> bool:
    """It opens a whole package for the first page that names it, so it is asked what it shows."""

    def watched(get_handler: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(get_handler)
        def get_watched_handler(*arguments: Any, **options: Any) -> Any:
            handler = get_handler(*arguments, **options)
            try:
                if "render" not in vars(handler):
                    is_python = handler.name == "python"
                    handler.render = _watched_render(handler.render, is_python=is_python)
            except (AttributeError, TypeError):
                (_reading or _Reading()).unknown_packages.add("mkdocstrings")
            return handler

        return get_watched_handler

    return _patch(mkdocstrings, "Handlers", "get_handler", watched)


def _patch(module: Any, class_name: str, method: str, wrap: Callable[[Any], Any]) -> bool:
    """Wrap a method of another package, if that package still has it."""
    if original := getattr(owner := getattr(module, class_name, None), method, None):
        setattr(owner, method, wrap(original))
    return original is not None


def _watched_render(render: Callable[..., str], *, is_python: bool) -> Callable[..., str]:
    @wraps(render)
    def render_and_note(*arguments: Any, **options: Any) -> str:
        reading = _reading or _Reading()
        was_inside, reading.in_handler = reading.in_handler, True
        try:
            html = render(*arguments, **options)
        finally:
            reading.in_handler = was_inside
        # Each member that is shown has an anchor, and may be inherited or imported from elsewhere.
        for name in (None, *_ANCHOR.findall(html)):
            # Not every anchor names an object, and only the Python handler's objects are known.
            with suppress(Exception):
                member = arguments[0].modules_collection[name] if name else arguments[0]
                reading.modules.add(os.path.abspath(member.filepath))
        if is_python and not (arguments and hasattr(type(arguments[0]), "filepath")):
            reading.unknown_packages.add("mkdocstrings")
        return html

    return render_and_note
