"""One build of a site generator, from its first page to its sitemaps."""

from collections.abc import Hashable, Iterable
from pathlib import Path

from msgspec.structs import replace

from sitemapng.config import Config
from sitemapng.dates.head_start import HeadStart
from sitemapng.dates.history.repository import root_of
from sitemapng.dates.sources.watching import SourceWatcher
from sitemapng.hosts.publishing import Host, pipeline_for, publish
from sitemapng.model.problems import Problems


class Build:
    """Create it before the first page is rendered. It fetches git history in the background.

    `folder` holds the site's sources, and a `preview` is the build of a development server.
    """

    def __init__(
        self,
        config: Config,
        folder: str | Path,
        theme_folders: Iterable[str | Path] = (),
        *,
        preview: bool = False,
    ) -> None:
        # Warnings and notes, for the plugin to log.
        self.problems = Problems()
        # The other files that each page was rendered from, by its key.
        self.includes: dict[Hashable, tuple[str, ...]] = {}
        self._config, self._preview = config, preview
        self._head_start = HeadStart(config, folder, preview=preview)
        can_date = config.has_ledger or root_of(folder) or root_of(config.folder)
        self._watcher = SourceWatcher(config, theme_folders, self.problems) if can_date else None
        self._pages: dict[Hashable, tuple[str | Path | None, bool]] = {}
        self._has_started = False

    def expect(self, source_paths: Iterable[str | Path]) -> None:
        """Have git start on these files while the pages are rendered."""
        self._head_start.expect(source_paths)

    def start_page(self) -> None:
        """Call it before you render a page's own text, in the same thread."""
        self._has_started = True
        if self._watcher:
            self._watcher.start()

    def finish_page(
        self,
        key: Hashable,
        source_path: str | Path | None,
        *,
        is_post: bool = False,
        is_empty: bool = False,
    ) -> None:
        """`key` is any name for the page. A call that follows no `start_page` does nothing."""
        if self._has_started and self._watcher:
            self._watcher.stop(key, source_path, is_empty=is_empty)
            self._pages[key] = source_path, is_post
        self._has_started = False

    def finish_pages(self) -> None:
        """Fill `includes`, and read the git history while the theme renders the pages."""
        self.includes |= self._watcher.includes() if self._watcher else {}
        paths: dict[bool, list[str | Path]] = {False: [], True: []}
        for key, (path, is_post) in self._pages.items():
            paths[is_post] += filter(None, (path, *self.includes.get(key, ())))
        self._head_start.expect(paths[False], posts=paths[True])

    def lastmods(self, host: Host) -> dict[str, str]:
        """The date that the sitemap will give each page, by its file, which need not exist yet."""
        pipeline = pipeline_for(self._config, self._with_state(host), Problems(), is_built=False)
        return pipeline.lastmods() if pipeline else {}

    def publish(self, host: Host) -> None:
        publish(self._config, self._with_state(host), self.problems)

    def _with_state(self, host: Host) -> Host:
        return replace(host, head_start=self._head_start, preview=self._preview)
