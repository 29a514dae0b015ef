"""The MkDocs event handlers: collect the pages of each build, and publish after the last one."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment
from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig, ValidationError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from mkdocs_sitemapng.entries import MkDocsSite
from mkdocs_sitemapng.neighbours import (
    check_neighbours,
    default_language,
    is_building_a_language,
    is_offline,
    language_folders,
    mike_alias_in_url,
    post_date,
    shown_posts,
)
from mkdocs_sitemapng.page_dates import PageDates
from sitemapng import Config, Entry, SitemapError, hosts

# `--strict` counts only the loggers below `mkdocs`.
log = logging.getLogger("mkdocs.plugins.sitemapng")
# Other plugins stay between 100 and -100, and we must see what all of them do.
_FIRST, _LAST = 1000, -1000
_BUILT_IN = "sitemap.xml"


class SitemapPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Replaces MkDocs' own sitemap."""

    options: Config
    _build: hosts.Build
    _dates: PageDates
    _site: MkDocsSite

    def __init__(self) -> None:
        self._serving = False
        self._dirty = False

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """The engine's schema checks the options, so that they are the same in every host."""
        try:
            self.options = hosts.read_options(options, Path(config_file_path or "").parent)
        except SitemapError as error:
            raise ValidationError(f"Plugin 'sitemapng': {error}") from None
        return super().load_config({}, config_file_path)

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        if not is_building_a_language(config):
            options, themes = self.options, config.theme.dirs
            if not (options.base_url or config.site_url or options.show_dates):
                options = options.replace(fetch_history=False)  # No sitemap will be written.
            self._build = hosts.Build(options, config.docs_dir, themes, preview=self._serving)
            self._dates = PageDates(options, self._build.problems)
            self._site = MkDocsSite(self._build, self._dates, dirty=self._dirty)
            check_neighbours(config, self._build.problems)
        # Keeps MkDocs from copying the raw template. `on_env` removes it, so it is not rendered.
        config.theme.static_templates.add(_BUILT_IN)

    @event_priority(_LAST)
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self._site.note_files(config)
        self._dates.variables.add_script(files, config)
        written = (file for file in files.documentation_pages() if not file.generated_by)
        self._build.expect(filter(None, (file.abs_src_path for file in written)))

    @event_priority(_FIRST)
    def on_pre_page(self, page: Page, /, *, config: MkDocsConfig, files: Files) -> None:
        self._build.start_page()

    @event_priority(_FIRST)
    def _before_macros(self, markdown: str, /, *, page: Page, **_: object) -> str:
        return self._dates.variables.hold(markdown, page)

    @event_priority(_LAST)
    def _after_includes(self, markdown: str, /, *, page: Page, **_: object) -> str:
        return self._dates.variables.hold(markdown, page)

    on_page_markdown = CombinedEvent(_before_macros, _after_includes)

    @event_priority(_LAST)
    def on_page_content(
        self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        self._build.finish_page(
            id(page.file),
            page.file.abs_src_path,
            is_post=bool(post_date(page, "created")),
            is_empty=not (page.markdown or "").strip(),
        )
        return self._dates.variables.release(html, page)

    @event_priority(_LAST)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        config.theme.static_templates.discard(_BUILT_IN)
        self._site.add_build(files, config)
        self._build.finish_pages()
        dates = hosts.ShownDates(self.options.shown)
        # The finished build meets any error again, and reports it.
        with suppress(SitemapError):
            dates = self._build.shown_dates(self._host(config, self._site.latest_entries))
        self._dates.give(files, dates, config)

    @event_priority(_LAST)
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        self._site.note_context(page, context)
        if "posts" in context:
            self._dates.follow(page, shown_posts(page, context), config)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        self._dates.variables.note_output(output, page)

    @event_priority(_LAST)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if is_building_a_language(config):
            return
        try:
            if not self._serving:
                self._check_setup(config)
            self._dates.variables.report()
            self._build.publish(self._host(config, self._site.entries))
        except SitemapError as error:
            raise PluginError(f"sitemapng: {error}") from error
        finally:
            for problem in self._build.problems:
                if self._serving and problem.code.startswith("robots-"):
                    continue  # No search engine visits the local address.
                if problem.code == "robots-elsewhere" and os.environ.get("MIKE_DOCS_VERSION"):
                    continue  # `sitemapng mike` announces the sitemap of all versions.
                level = logging.WARNING if problem.level == "warning" else logging.INFO
                log.log(level, "sitemapng: %s", problem)

    def _check_setup(self, config: MkDocsConfig) -> None:
        hosts.check_sources(self.options, [config.docs_dir])
        if self._dirty:
            message = (
                "--dirty skips unchanged pages, and so misses the files that they include. Their "
                "dates can be too old, so do not deploy this build."
            )
            self._build.problems.info("dirty-build", message)
        if not self.options.base_url and (alias := mike_alias_in_url(config, self._site.url)):
            message = (
                f"site_url ends in /{alias}/, and mike adds the version after it, so the URLs of "
                f"a deployed version are dead. Remove '{alias}/' from site_url, and set mike's "
                f"'canonical_version: {alias}'."
            )
            self._build.problems.warn("alias-in-site-url", message)

    def _host(
        self, config: MkDocsConfig, pages: Callable[[hosts.BuiltFolder], Iterable[Entry]]
    ) -> hosts.Host:
        is_verbose = log.isEnabledFor(logging.DEBUG)
        return hosts.Host(
            name="mkdocs",
            folder=config.site_dir,
            url=self._site.url,
            url_setting="site_url",
            is_offline=is_offline(config),
            pages=pages,
            language=default_language(config),
            language_folders=language_folders(config),
            gzipped_copy=True,
            explain=partial(log.debug, "sitemapng: %s") if is_verbose else None,
        )
