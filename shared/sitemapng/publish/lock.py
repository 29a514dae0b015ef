"""One publisher for each folder at a time. A lock ends with its process and leaves no file."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sitemapng.model.system_errors import writing_to

_SECONDS_BETWEEN_TRIES = 0.05
# The thread and folder of each lock that this process holds.
_held: set[tuple[int, Path]] = set()


@contextmanager
def turn(folders: Iterable[Path], waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Lock the folders, waiting if need be. Folders created for this are removed if left empty."""
    # Take locks in a fixed order, to avoid deadlock.
    with ExitStack() as stack:
        for folder in sorted({folder.resolve() for folder in folders}):
            if (threading.get_ident(), folder) not in _held:
                stack.enter_context(_locked(folder, waiting))
        yield


@contextmanager
def _locked(folder: Path, waiting: Callable[[], None]) -> Iterator[None]:
    made: set[Path] = set()
    while True:
        made.update(up for up in (folder, *folder.parents) if not up.exists())
        folder.mkdir(parents=True, exist_ok=True)
        if (lock := _try_lock(folder)) is not None:
            break
        waiting()
        time.sleep(_SECONDS_BETWEEN_TRIES)
    _held.add(holder := (threading.get_ident(), folder))
    try:
        yield
    finally:
        _held.remove(holder)
        for path in sorted(made, reverse=True):
            with suppress(OSError):
                path.rmdir()
        _unlock(lock)


if sys.platform == "win32":

    def _try_lock(folder: Path) -> int | None:
        with suppress(FileExistsError):
            return os.open(folder / ".sitemapng.lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        return None

    _unlock = os.close

    def sync_folder(folder: Path) -> None:
        """Windows cannot sync a folder."""

else:
    import fcntl

    # NFS gives the last one, since it locks only what is open for writing, and no folder can be.
    _NO_LOCKS = (
        errno.ENOLCK,
        errno.ENOTSUP,
        errno.EOPNOTSUPP,
        errno.ENOSYS,
        errno.EINVAL,
        errno.EBADF,
    )

    def _flock(lock: int, operation: int) -> None:
        """On a file system without locks, go on without one."""
        try:
            fcntl.flock(lock, operation)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise

    def _try_lock(folder: Path) -> int | None:
        with suppress(BlockingIOError, FileNotFoundError), ExitStack() as on_failure:
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            on_failure.callback(os.close, lock)
            _flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the folder just now.
            if os.path.samestat(os.fstat(lock), folder.stat()):
                on_failure.pop_all()
                return lock
        return None

    def _unlock(lock: int) -> None:
        # Closing is not enough while a forked process shares the descriptor.
        _flock(lock, fcntl.LOCK_UN)
        os.close(lock)

    def sync_folder(folder: Path) -> None:
        """Make the renames so far survive a power cut."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            with writing_to(folder):
                os.fsync(descriptor)
        except OSError as error:
            # Network and shared folders often cannot.
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)
