"""What a build knows about its dates. It can date its pages twice, and must get the same dates."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from sitemapng.config import Config
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.model.dates import Clock
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl

# Most builds have no ledger, and most lists no source files, so these are imported on use.
if TYPE_CHECKING:
    from sitemapng.dates.last_edits import LastEdits
    from sitemapng.dates.ledger.records import Ledger


class DateMemory:
    """Has git fetch and read the history, on another core, while a host still builds.

    `folder` holds the site's sources. If its clone is shallow, the fetch starts at once.
    """

    def __init__(self, config: Config, folder: str | Path | None) -> None:
        self._config = config
        self._history = GitHistory(config)
        self._thread: Thread | None = None
        self._edits: LastEdits | None = None
        self._ledger: Ledger | None = None
        self._clock: Clock | None = None
        # The run itself meets any error again, and reports it.
        with suppress(SitemapError):
            if found := folder and self._history.open(os.path.abspath(folder)):
                found[0].start_fetch()

    def expect(self, paths: Iterable[str | Path], posts: Iterable[str | Path] = ()) -> None:
        """Start on the files that are likely to be asked for. It need not be all of them."""
        wanted, of_posts = ([*map(os.path.abspath, each)] for each in (paths, posts))
        # Done here because in the thread each system call would have to wait for the GIL.
        with suppress(SitemapError, OSError):
            list(map(self._history.place, (*wanted, *of_posts)))
        arguments = (wanted, of_posts, self._thread)
        self._thread = Thread(target=self._read, args=arguments, daemon=True)
        self._thread.start()

    def _read(self, paths: list[str], posts: list[str], earlier: Thread | None) -> None:
        if earlier:
            earlier.join()
        with suppress(SitemapError, OSError):
            self._history.look_up((*paths, *posts))
            # Most posts are followed back to the commit that added them.
            for some, changes in ((paths, 1), (posts, None)):
                for _, file in filter(None, map(self._history.tracked, some)):
                    list(islice(file, changes))

    def history(self) -> GitHistory:
        if self._thread:
            self._thread.join()
        return self._history

    def first_clock(self, clock: Clock) -> Clock:
        self._clock = self._clock or clock
        return self._clock

    def last_edits(self, config: Config, built_folders: list[str]) -> "LastEdits":
        from sitemapng.dates.last_edits import LastEdits

        # A later language of the same build has started the thread again.
        history = self.history()
        self._edits = self._edits or LastEdits(config, history, built_folders)
        return self._edits

    def ledger(self, base: BaseUrl) -> "Ledger":
        from sitemapng.dates.ledger.loading import open_ledger

        self._ledger = self._ledger or open_ledger(self._config, base)
        return self._ledger

    def close(self) -> None:
        """Stop git, and remove what it fetched. What was found out is still known."""
        self._history.close()
        if self._ledger:
            self._ledger.close()
            self._ledger = None
