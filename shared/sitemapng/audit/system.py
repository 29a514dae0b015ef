"""An unreadable page or a full disk is news for the user, not a crash."""

from collections.abc import Iterator
from contextlib import contextmanager

from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import for_display


@contextmanager
def system_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f"{for_display(error.filename)}: " if error.filename else ""
        raise SitemapError(f"{where}{error.strerror or error}") from error
