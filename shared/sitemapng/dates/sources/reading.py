"""Note what a rendering reads, through wrappers that are in place only while it lasts."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial, wraps
from threading import get_ident
from types import FrameType
from typing import Any

# `pathlib`, `codecs` and most packages call one of the first two. `runpy` and `inspect` do not.
_OPENERS = (("builtins", "open"), ("io", "open"), ("io", "open_code"), ("tokenize", "open"))
# Ignore what these read: it is code or settings, not the page's content.
_OTHER_READERS = ("importlib", "griffe", "_griffe", "warnings", "traceback", "configparser")
_FRAMES_TO_A_READER = 8
_JINJA_LOADERS = ("get_template", "select_template")
_ANCHOR = re.compile(r'\sid="(\w[\w.]*)"')

_Function = Callable[..., Any]


class Reading:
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


# Another package can keep a wrapper, which must then serve whichever page is being rendered.
_reading: Reading | None = None
_wrappers = ExitStack()


def start_reading() -> None:
    """An audit hook would need no wrappers, but it slows the whole process and never ends."""
    global _reading
    stop_reading()
    _reading = Reading()
    for module, name in _OPENERS:
        _wrap(sys.modules.get(module), name, _watched_open)
    if jinja := sys.modules.get("jinja2"):
        environment = getattr(jinja, "Environment", None)
        if not all(_wrap(environment, name, _watched_load) for name in _JINJA_LOADERS):
            _reading.unknown_packages.add("jinja2")
    # It opens a whole package for the first page that names it, so it is asked what it shows.
    if mkdocstrings := sys.modules.get("mkdocstrings"):
        handlers = getattr(mkdocstrings, "Handlers", None)
        if not _wrap(handlers, "get_handler", _watched_get_handler):
            _reading.unknown_packages.add("mkdocstrings")


def stop_reading() -> Reading | None:
    global _reading
    _wrappers.close()
    reading, _reading = _reading, None
    return reading


def _wrap(owner: object, name: str, watched: Callable[[_Function], _Function]) -> bool:
    """False if the other package no longer has that function."""
    if (original := getattr(owner, name, None)) is None:
        return False
    setattr(owner, name, wrapper := watched(original))

    @_wrappers.callback
    def restore() -> None:
        # If another package has put its own wrapper over ours, both stay.
        if getattr(owner, name) is wrapper:
            setattr(owner, name, original)

    return True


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


@cache
def _watched_open(open_file: _Function) -> _Function:
    # Like the built-in function, this does not become a method if a class keeps it.
    return staticmethod(wraps(open_file)(partial(_open_and_note, open_file)))


def _open_and_note(open_file: _Function, /, *arguments: Any, **options: Any) -> Any:
    stream = open_file(*arguments, **options)
    caller = sys._getframe().f_back
    # A template is noted when it is asked for, since Jinja opens it only the first time.
    is_jinja = caller is not None and caller.f_globals.get("__name__") == "jinja2.loaders"
    if not is_jinja and getattr(stream, "mode", None) in ("r", "rb", "rt"):
        _note(stream.name, caller)
    return stream


@cache
def _watched_load(load: _Function) -> _Function:
    @wraps(load)
    def load_and_note(*arguments: Any, **options: Any) -> Any:
        template = load(*arguments, **options)
        if _reading is not None and not _reading.in_handler:
            _note(getattr(template, "filename", None))
        return template

    return load_and_note


@cache
def _watched_get_handler(get_handler: _Function) -> _Function:
    @wraps(get_handler)
    def get_watched_handler(*arguments: Any, **options: Any) -> Any:
        handler = get_handler(*arguments, **options)
        try:
            if "render" not in vars(handler):
                is_python = handler.name == "python"
                handler.render = _watched_render(handler.render, is_python=is_python)
        except (AttributeError, TypeError):
            (_reading or Reading()).unknown_packages.add("mkdocstrings")
        return handler

    return get_watched_handler


def _watched_render(render: Callable[..., str], *, is_python: bool) -> Callable[..., str]:
    @wraps(render)
    def render_and_note(*arguments: Any, **options: Any) -> str:
        reading = _reading or Reading()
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
