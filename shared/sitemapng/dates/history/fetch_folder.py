"""The temporary folder that holds a fetched history."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

_PREFIX = "sitemapng-history-"
_RANDOM_BYTES = 12
# On Windows, the ending of a file beside the folder, which exists while the folder's build runs.
IN_USE = ".in-use"


def new_name() -> str:
    from tempfile import gettempdir

    return os.path.join(gettempdir(), _PREFIX + os.urandom(_RANDOM_BYTES).hex())


def remove(folder: str | Path) -> None:
    # git's packs are read-only, and Windows does not remove such a file.
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                os.chmod(os.path.join(parent, name), stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: str) -> None:
    """Remove the folders of builds that were killed."""
    for folder in Path(parent).glob(_PREFIX + "[0-9a-f]" * 2 * _RANDOM_BYTES):
        if not os.path.exists(f"{folder}{IN_USE}"):
            remove(folder)
