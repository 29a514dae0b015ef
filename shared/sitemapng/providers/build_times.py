"""Tell build timestamps from dates that authors gave."""

import os
import re
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sitemapng.model.dates import to_timestamp
from sitemapng.model.spellings import INDEX
from sitemapng.pages.non_pages import is_html

# A commit takes longer than this to reach a build.
_SECONDS_TO_WRITE = 10
SECONDS_TO_BUILD = 3_600
# Fewer dates can be alike by chance: a post gives its own to the pages that list it.
_MANY_DATES = 10
_HEAD_BYTES = 65_536
_JEKYLL_PAGE = re.compile(rb"<meta [^<>]*content=[\"']?Jekyll v")
_JEKYLL_FEED = re.compile(rb'<generator uri="https://jekyllrb.com/".*?<updated>([^<]+)', re.S)


class BuildTimes:
    """The times of the build that made a folder.

    Jekyll dates an undated document by the start of the build, and a static file by its mtime,
    which in CI is that of the checkout.
    """

    def __init__(self, root: Path) -> None:
        self._root = root

    def has(self, date: str, file: str, *others_written: float) -> bool:
        """Whether the date that a file was given is one of them."""
        if "T" not in date:
            return False
        at, written = to_timestamp(date), os.path.getmtime(f"{self._root}/{file}")
        if any(abs(each - at) <= _SECONDS_TO_WRITE for each in (written, *others_written)):
            return True
        if not self._is_jekylls:
            return False
        if not is_html(file) or at == self._start:
            return True
        if not 0 <= (self._start or written) - at <= SECONDS_TO_BUILD:
            return False
        # With the start known, a rendered page's other date is a true one, however fresh.
        return self._start is None or not _JEKYLL_PAGE.search(self._head(file))

    @cached_property
    def _is_jekylls(self) -> bool:
        return self._start is not None or bool(_JEKYLL_PAGE.search(self._head(INDEX)))

    @cached_property
    def _start(self) -> float | None:
        """Jekyll's feed says when the build began, also in a copy of the folder."""
        if found := _JEKYLL_FEED.search(self._head("feed.xml")):
            with suppress(ValueError):
                return datetime.fromisoformat(found[1].decode()).timestamp()
        return None

    def _head(self, file: str) -> bytes:
        with suppress(OSError), (self._root / file).open("rb") as stream:
            return stream.read(_HEAD_BYTES)
        return b""


def are_all_the_builds(dates: list[str], written: float) -> bool:
    """Whether one date fills the whole sitemap. This works even after a checkout resets mtimes."""
    oldest, newest = to_timestamp(min(dates)), to_timestamp(max(dates))
    if all("T" not in date for date in dates):
        return oldest == newest and (len(dates) > 1 or written - newest < 2 * 86_400)
    is_recent = abs(written - newest) <= SECONDS_TO_BUILD
    return newest - oldest <= 60 and (len(dates) >= _MANY_DATES or is_recent)
