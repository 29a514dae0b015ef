"""Replace and remove files. Windows refuses both while another program has the file open."""

import os
from collections.abc import Callable
from pathlib import Path
from time import sleep

from sitemapng.model.problems import SitemapError

_SECONDS = 5
_TRIES_PER_SECOND = 10
# Windows' codes for "access is denied" and "used by another process". An open file gives either.
_BUSY = (5, 32)


def replace_file(new: Path, path: Path) -> None:
    _when_free(path, "replaced", lambda: os.replace(new, path))


def remove_file(path: Path) -> None:
    _when_free(path, "removed", path.unlink)


def _when_free(path: Path, done: str, change: Callable[[], None]) -> None:
    for _ in range(_SECONDS * _TRIES_PER_SECOND):
        try:
            return change()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _BUSY:
                raise
        sleep(1 / _TRIES_PER_SECOND)
    raise SitemapError(
        f"{path} could not be {done} within {_SECONDS} seconds, and was left as it is. Close the "
        "program that has it open, or check that you may change the file. Then try again."
    )
