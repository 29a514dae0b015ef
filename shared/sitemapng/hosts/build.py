"""One build of a site generator, from its first page to its sitemaps."""

from collections.abc import Hashable, Iterable
from contextlib import closing
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates.history.repository import root_of
from sitemapng.dates.memory import DateMemory
from sitemapng.dates.sources.watching import SourceWatcher
from sitemapng.hosts.host import Host
from sitemapng.hosts.planning import HostPages, for_preview, plan_for_host
from sitemapng.hosts.publishing import publish
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.pipeline import Pipeline
from sitemapng.planning import Plan
from sitemapng.providers.built_folder import KnownArticles
from sitemapng.shown_dates.site import ShownDates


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
        self._plan = for_preview(Plan.of(config)) if preview else Plan.of(config)
        config = self._plan.config
        self._memory = DateMemory(config, folder)
        self._articles: KnownArticles = {}
        self._is_closed = self._shows_dates = False
        self._error: SitemapError | None = None
        can_date = config.has_ledger or root_of(folder) or root_of(config.folder)
        self._watcher = (
            SourceWatcher(config, folder, theme_folders, self.problems) if can_date else None
        )
        self._pages: dict[Hashable, tuple[str | Path | None, bool]] = {}
        self._has_started = False

    def expect(self, source_paths: Iterable[str | Path]) -> None:
        """Have git start on these files while the pages are rendered."""
        self._memory.expect(source_paths)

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

    def add_page(self, key: Hashable, source_path: str | Path, read: Iterable[str | Path]) -> None:
        """In place of those two calls, for a generator that knows which files a page has read."""
        if self._watcher:
            self._watcher.add(key, source_path, read)
            self._pages[key] = source_path, False

    def finish_pages(self) -> None:
        """Fill `includes`, and read the git history while the theme renders the pages."""
        self.includes |= self._watcher.includes() if self._watcher else {}
        paths: dict[bool, list[str | Path]] = {False: [], True: []}
        for key, (path, is_post) in self._pages.items():
            paths[is_post] += filter(None, (path, *self.includes.get(key, ())))
        self._memory.expect(paths[False], posts=paths[True])

    def lastmods(self, host: Host) -> dict[str, str]:
        """The date that the sitemap gives each page, by its file, which need not exist yet."""
        return self._dates(host).lastmods

    def shown_dates(self, host: Host) -> ShownDates:
        """The same, and what the pages show of it under the option `show_dates`."""
        self._shows_dates = True
        return self._dates(host)

    def _dates(self, host: Host) -> ShownDates:
        config = self._plan.config
        # Without an address, `publish` dates nothing, and so cannot say what is missing.
        is_last = bool(config.shown) and not (config.base_url or host.url)
        try:
            pipeline = self._pipeline(
                host, self.problems if is_last else Problems(), is_built=False
            )
            return ShownDates(
                config.shown, pipeline.dated_pages(report=is_last) if pipeline else ()
            )
        except SitemapError as error:
            self._error = error if is_last else None
            raise
        finally:
            if self._is_closed:
                self.close()

    def publish(self, host: Host) -> None:
        if self._plan.config.shown and not self._shows_dates:
            message = f"show_dates has no effect, because the {host.name} plugin shows no dates"
            self.problems.info("dates-not-shown", message)
        with closing(self):
            if self._error:
                raise self._error
            if pipeline := self._pipeline(host, self.problems, is_built=True):
                publish(pipeline, host, self.problems)

    def close(self) -> None:
        """Stop git. A build that does not publish can call it."""
        self._is_closed = True
        self._memory.close()

    def _pipeline(self, host: Host, problems: Problems, *, is_built: bool) -> Pipeline | None:
        plan = plan_for_host(self._plan, HostPages(host, self._articles, is_built), problems)
        return Pipeline(plan, memory=self._memory, problems=problems) if plan else None
