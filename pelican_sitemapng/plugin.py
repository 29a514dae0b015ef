"""Pelican's signals: open a build, note each file that it writes, and publish at its end."""

import logging
import os
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from pelican import signals
from pelican.log import console

from pelican_sitemapng.cache import add_cached_includes
from pelican_sitemapng.callers import active_pelicans, command_arguments
from pelican_sitemapng.entries import PelicanSite, Subsite
from pelican_sitemapng.page_dates import offer_lastmods, withdraw_lastmods
from pelican_sitemapng.settings import is_enabled, read_options
from sitemapng import Problems, SitemapError, hosts

log = logging.getLogger(__name__)
_RIVALS = ("sitemap", "pelican.plugins.sitemap")


class _Run:
    """One run of Pelican, with the runs that i18n_subsites nests in it."""

    def __init__(self, pelican: Any) -> None:
        self.pelican = pelican
        self.config, self.legacy, unknown = read_options(pelican.settings)
        for key in unknown:
            _log_once(f"the setting '{key}' is not known, and is ignored")
        # Not all of PATH is published, and by default it is the whole project.
        static, articles, pages = (
            [Path(pelican.path, path).absolute() for path in pelican.settings[f"{kind}_PATHS"]]
            for kind in ("STATIC", "ARTICLE", "PAGE")
        )
        hosts.check_sources(self.config, static, articles + pages)
        if _is_reloading() or not (self.config.base_url or pelican.settings["SITEURL"]):
            self.config = self.config.replace(fetch_history=False, require_dates=False)
        themes = [pelican.theme, *pelican.settings["THEME_TEMPLATES_OVERRIDES"]]
        self.build = hosts.Build(self.config, pelican.path, themes)
        self.subsites: list[Subsite] = []
        self.running: list[Subsite] = []

    def lastmods(self, contents: list[Any]) -> dict[str, str]:
        """The dates of the running site's articles and pages, by the files that they will have."""
        subsite = Subsite(self.running[-1].pelican, watch_html=False)
        subsite.expect(contents)
        with suppress(SitemapError):  # The finished build meets it again, and reports it.
            return self.build.lastmods(self._host(PelicanSite([subsite], self.legacy, self.build)))
        return {}

    def publish(self) -> None:
        settings = self.pelican.settings
        site = PelicanSite(self.subsites, self.legacy, self.build)
        if not (self.config.base_url or settings["SITEURL"]):
            _log_once("SITEURL is not set, so no sitemap is written")
            return
        if self.pelican in _discovering and (obstacle := self._obstacle(site)):
            _stand_back(*obstacle)
            return
        self._warn_of_rivals(site)
        self.build.publish(self._host(site))

    def _host(self, site: PelicanSite) -> hosts.Host:
        settings = self.pelican.settings
        return hosts.Host(
            name="pelican",
            folder=self.pelican.output_path,
            url=settings["SITEURL"],
            url_setting="SITEURL",
            pages=site.entries,
            explain=partial(log.debug, "sitemapng: %s")
            if log.isEnabledFor(logging.DEBUG)
            else None,
            language=settings["DEFAULT_LANG"],
            subsites={each.siteurl: each.folder for each in self.subsites[1:]},
        )

    def _obstacle(self, site: PelicanSite) -> tuple[str, str] | None:
        """Why not to run: a site that auto-loaded us must keep its sitemap and strict build."""
        if site.has_own_sitemap():
            return "a template or a static file makes sitemap.xml", "remove that template or file"
        url = self.config.base_url or self.pelican.settings["SITEURL"]
        if not url.lower().startswith("http"):
            return "SITEURL is not a whole URL", "start it with https://"
        return None

    def _warn_of_rivals(self, site: PelicanSite) -> None:
        if _has_rival(self.pelican):
            message = (
                "pelican-sitemap also writes sitemap.xml. Remove pelican-sitemap from PLUGINS."
            )
        elif site.has_own_sitemap():
            message = (
                "a template or a static file also makes sitemap.xml, and sitemapng replaces it. "
                "Remove that template or file."
            )
        else:
            return
        self.build.problems.warn("rival", message)


_run: _Run | None = None
# The sites that name no PLUGINS, so that Pelican loaded whichever it found.
_discovering: WeakSet[Any] = WeakSet()


def register() -> None:
    # Right after this call, Pelican overwrites the setting with the plugins that it loaded.
    _discovering.update(each for each in active_pelicans() if each.settings["PLUGINS"] is None)
    # Signals hold weak references, which module-level functions survive.
    signals.get_generators.connect(_open)
    signals.article_generator_preread.connect(_start_reading)
    signals.page_generator_preread.connect(_start_reading)
    signals.content_object_init.connect(_finish_reading)
    signals.all_generators_finalized.connect(_finish_generators)
    signals.content_written.connect(_note)
    signals.finalized.connect(_close)


def _open(pelican: Any) -> None:
    global _run
    # A failed build sends no signal, so the call stack alone tells a nested run from a new one.
    if not any(other is not pelican for other in active_pelicans()):
        _run = None
        withdraw_lastmods()
        try:
            _run = _Run(pelican) if _is_wanted(pelican) else None
        except SitemapError as error:
            _finish(Problems(), error)
        # Receivers run in order, and we must see what all other plugins did at the end.
        signals.finalized.disconnect(_close)
        signals.finalized.connect(_close)
    if _run is not None:
        _run.subsites.append(Subsite(pelican, watch_html=bool(_run.config.files)))
        _run.running.append(_run.subsites[-1])


def _start_reading(generator: Any) -> None:
    if _run is not None:
        _run.build.start_page()


def _finish_reading(content: Any) -> None:
    if _run is not None:
        _run.build.finish_page(content.source_path, content.source_path, is_post=True)


def _finish_generators(generators: list[Any]) -> None:
    if _run is not None:
        _run.build.finish_pages()
        read = list(filter(None, generators[0].context["generated_content"].values()))
        paths = [os.fspath(each.source_path) for each in read if each.source_path]
        add_cached_includes(_run.build.includes, paths, _run.pelican.settings)
        offer_lastmods(_run.running[-1].pelican.settings, partial(_run.lastmods, read))


def _is_wanted(pelican: Any) -> bool:
    if not is_enabled(pelican.settings):
        return False
    if pelican in _discovering and _has_rival(pelican):
        _stand_back("pelican-sitemap is active", "uninstall pelican-sitemap")
        return False
    return True


def _stand_back(cause: str, fix: str) -> None:
    _log_once(
        f"{cause}, so sitemapng does not write a sitemap. To use sitemapng, {fix}. "
        'To hide this message, set SITEMAPNG = {"enabled": False}.'
    )


def _has_rival(pelican: Any) -> bool:
    return any(name in _RIVALS for name in pelican.settings["PLUGINS"] or ())


@cache
def _log_once(line: str) -> None:
    """Show a line once. A warning would fail `--fatal warnings`, and Pelican hides an info."""
    if log.isEnabledFor(logging.WARNING):
        console.print(f"sitemapng: {line}", markup=False, highlight=False, soft_wrap=True)


def _note(path: str, context: dict[str, Any]) -> None:
    if _run is not None and _run.running:
        _run.running[-1].note(path, context)


def _close(pelican: Any) -> None:
    global _run
    if _run is None:
        return
    if pelican is not _run.pelican:
        _run.running.pop()
        return
    run, _run = _run, None
    try:
        run.publish()
    except SitemapError as error:
        _finish(run.build.problems, error)
    else:
        _finish(run.build.problems, None)


def _finish(problems: Problems, error: SitemapError | None) -> None:
    """Log, and fail the build if need be: an exception would show the user a traceback."""
    failed = error is not None
    for problem in problems:
        if problem.code in ("no-history", "large-commit", "neighbour-changed", "dates-not-shown"):
            _log_once(str(problem))
            continue
        try:
            (log.warning if problem.level == "warning" else log.info)(f"sitemapng: {problem}")
        except RuntimeError:  # --fatal raises from inside the call.
            failed = True
    if error is not None:
        log.critical(f"sitemapng: {error}")
    # --autoreload must keep running, so that the user can fix the error.
    if failed and not _is_reloading():
        raise SystemExit(1)


def _is_reloading() -> bool:
    return bool(getattr(command_arguments(), "autoreload", False))
