"""One thread at a time in a user's code, so that code which hangs takes one thread, not all."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Stop waiting for work that has run this long.
PATIENCE_SECONDS = 5.0

log = logging.getLogger("sitemapng.served")


class Busy(Exception):
    """Another request holds the lock, and this one does not wait for it."""


class BuildLock:
    def __init__(self, what: str) -> None:
        self._what = what
        self._changed = threading.Condition()
        self._entered: float | None = None
        self._reported = False

    @contextmanager
    def held(self, *, wait: bool) -> Iterator[None]:
        with self._changed:
            while self._entered is not None:
                patience = self._entered + PATIENCE_SECONDS - time.monotonic()
                if patience <= 0 and not self._reported:
                    self._reported = True
                    message = (
                        "%s is slow. Until it finishes, requests get the previous files, or a 503 "
                        "if there are none."
                    )
                    log.warning(message, self._what)
                if patience <= 0 or not wait:
                    raise Busy
                self._changed.wait(patience)
            self._entered, self._reported = time.monotonic(), False
        try:
            yield
        finally:
            with self._changed:
                self._entered = None
                self._changed.notify_all()
