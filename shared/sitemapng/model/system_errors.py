"""Turn what goes wrong in a run into a message for its user."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sitemapng.model.problems import SitemapError


class _PluginError(SitemapError):
    """An error that names its plugin already, so later plugins pass it on unchanged."""


@contextmanager
def blamed_on(label: str) -> Iterator[None]:
    """Report any exception under the plugin's name, since plugins run the user's own code."""
    try:
        yield
    except _PluginError:
        raise
    except SitemapError as error:
        raise _PluginError(f"{label} failed: {error}") from error
    except OSError as error:
        raise _PluginError(f"{label} failed: {_describe(error)}") from error
    except (Exception, SystemExit) as error:
        raise _PluginError(f"{label} failed: {type(error).__name__}: {error}") from error


@contextmanager
def system_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SitemapError(_describe(error)) from error


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """The error of a write or a sync, such as a full disk, names no path by itself."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


class OutputFile(io.BufferedWriter):
    """A file whose errors name it, whoever writes to it."""

    def __init__(self, path: Path, mode: str) -> None:
        super().__init__(path.open(mode, buffering=0))
        self._path = path

    def write(self, data: Any) -> int:
        # Some writers call this for each URL, and a `try` costs nothing.
        try:
            return super().write(data)
        except OSError:
            with writing_to(self._path):
                raise

    def close(self) -> None:
        with writing_to(self._path):
            super().close()

    def flush(self) -> None:
        with writing_to(self._path):
            super().flush()


def _describe(error: OSError) -> str:
    path = error.filename2 or error.filename
    if path and Path(path).name.startswith(".sitemapng-"):
        path = Path(path).parent
    return f"{path}: {error.strerror}" if path else error.strerror or str(error)
