"""Start the git work for a site's dates while its generator is still building."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from sitemapng.config import Config
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.model.dates import Clock
from sitemapng.model.problems import SitemapError

if TYPE_CHECKING:
    from sitemapng.dates.last_edits import PageHistory
    from sitemapng.dates.ledger.records import Ledger


class HeadStart:
    """Has git fetch and read the history, on another core, while a host still builds.

    `folder` holds the site's sources. If its clone is shallow, the fetch starts at once,
    except for the `preview` that a development server builds.
    """

    def __init__(self, config: Config, folder: str | Path | None, *, preview: bool = False) -> None:
        self._history = GitHistory(config.replace(fetch_history=False) if preview else config)
        self._thread: Thread | None = None
        # A build can date its pages twice, and must get the same dates both times.
        self.pages: PageHistory | None = None
        self.articles: dict[Any, Any] = {}
        self.ledger: Ledger | None = None
        self.clock: Clock | None = None
        # The run itself meets any error again, and reports it.
        with suppress(SitemapError):
            if found := folder and self._history.open(os.path.abspath(folder)):
                found[0].start_fetch()

    def expect(self, paths: Iterable[str | Path], posts: Iterable[str | Path] = ()) -> None:
        """Start on the files that are likely to be asked for. It need not be all of them."""
        wanted, of_posts = ([*map(os.path.abspath, own)] for own in (paths, posts))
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
            for own, changes in ((paths, 1), (posts, None)):
                for _, file in filter(None, map(self._history.tracked, own)):
                    list(islice(file, changes))

    def result(self) -> GitHistory:
        if self._thread:
            self._thread.join()
        return self._history

    def close(self) -> None:
        """Stop git, and remove what it fetched."""
        self._history.close()
        if self.ledger:
            self.ledger.close()
