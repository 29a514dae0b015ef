"""Replace and remove files. Windows refuses both while another program has the file open."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

from sitemapng.model.problems import SitemapError
from sitemapng.model.system_errors import writing_to

_SECONDS = 5
_TRIES_PER_SECOND = 10
# Windows' codes for "access is denied" and "used by another process". An open file gives either.
_BUSY = (5, 32)


def replace_file(new: Path, path: Path) -> None:
    _when_free(path, "replaced", lambda: os.replace(new, path))


@contextmanager
def replacing(path: Path, content: bytes) -> Iterator[Path]:
    """Write a temporary file with the mode of `path`, which it replaces when the block ends."""
    temporary = path.with_name(f".sitemapng-{os.urandom(6).hex()}.tmp")
    try:
        with writing_to(path), temporary.open("xb") as stream:
            # Set this before writing the content, which may hold passwords.
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            stream.write(content)
        yield temporary
        replace_file(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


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
