"""Sphinx's events: start with the builder, date the pages once all are read, and publish last."""

import os
from contextlib import suppress
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from sitemapng import Config, SitemapError, hosts
from sitemapng.sphinx.pages import SphinxSite

log = logging.getLogger(__name__)
# Other extensions stay near 500, and we must see the redirects that they write.
_LAST = 1000
# In the environment, which Sphinx saves: the date with which each page was last written.
_SHOWN = "sitemapng_shown_dates"


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("sitemapng", {}, "html")
    app.connect("builder-inited", _start)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _start(app: Sphinx) -> None:
    # The builders of EPUB, of JSON and of a single page are subclasses too.
    if isinstance(app.builder, StandaloneHTMLBuilder) and app.builder.name in ("html", "dirhtml"):
        try:
            extension = _Extension(app, app.builder)
        except SitemapError as error:
            _fail(app, error)
            return
        app.connect("doctree-read", extension.note_doctree)
        app.connect("env-updated", extension.date_pages, _LAST)
        app.connect("html-page-context", extension.show_date, _LAST)
        app.connect("build-finished", extension.publish, _LAST)


class _Extension:
    def __init__(self, app: Sphinx, builder: StandaloneHTMLBuilder) -> None:
        config = app.config
        self._options = _read_options(app)
        copied = (*config.html_static_path, *config.html_extra_path)
        hosts.check_sources(self._options, [os.path.join(app.confdir, each) for each in copied])
        self._build = hosts.Build(self._options, app.srcdir)
        self._site = SphinxSite(builder, self._build)
        self._host = hosts.Host(
            name="sphinx",
            folder=app.outdir,
            url=config.html_baseurl or os.environ.get("READTHEDOCS_CANONICAL_URL"),
            url_setting="html_baseurl",
            pages=self._site.entries,
            language=config.language,
            explain=lambda line: log.verbose("sitemapng: %s", line),
        )
        self._dates: dict[str, str | None] = {}

    def note_doctree(self, app: Sphinx, doctree: object) -> None:
        self._site.note_doctree(app.env.docname, doctree)

    def date_pages(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Return the documents that show another date than they should, for Sphinx to write."""
        self._site.note_sources()
        if not self._options.show_dates:
            return []
        # The finished build meets any error again, and reports it.
        with suppress(SitemapError):
            dates, config = self._build.shown_dates(self._host), app.config
            self._dates = {
                name: dates.text(
                    self._site.file_of(name), self._site.source_of(name), config.language
                )
                for name in (*env.found_docs, *config.html_additional_pages)
            }
        shown = getattr(env, _SHOWN, {})
        setattr(env, _SHOWN, self._dates)
        return [name for name in env.found_docs if self._dates.get(name) != shown.get(name)]

    def show_date(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if self._options.show_dates:
            context["last_updated"] = self._dates.get(name)

    def publish(self, app: Sphinx, failure: Exception | None) -> None:
        if failure:
            self._build.close()
            return
        if "sphinx_sitemap" in app.extensions:
            message = "sphinx-sitemap also writes sitemap.xml. Remove it from `extensions`."
            self._build.problems.warn("rival", message)
        shown = self._options.shown
        if shown and (shown.enable_creation_date or shown.type == "timeago"):
            message = "enable_creation_date and timeago have no effect, because Sphinx shows a text"
            self._build.problems.info("dates-not-shown", message)
        try:
            self._build.publish(self._host)
        except SitemapError as error:
            _fail(app, error)
        for problem in self._build.problems:
            if problem.level == "warning":
                log.warning("sitemapng: %s", problem, type="sitemapng", subtype=problem.code)
            else:
                log.info("sitemapng: %s", problem)


def _read_options(app: Sphinx) -> Config:
    """Sphinx's own format of a date holds unless `show_dates` is a table."""
    options = hosts.read_options(app.config.sitemapng, app.confdir)
    if options.show_dates is not True:
        return options
    pattern = app.config.html_last_updated_fmt or "%b %d, %Y"
    return options.replace(show_dates={"type": "custom", "custom_format": pattern})


def _fail(app: Sphinx, error: SitemapError) -> None:
    """An exception would show the user a traceback."""
    log.error("sitemapng: %s", error)
    app.statuscode = 1
