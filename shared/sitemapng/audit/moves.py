"""Which of the URLs that a sitemap has lost are redirected by its site."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from sitemapng.audit.live import AT_ONCE, DEFAULT_MAX_PAGES, MAX_PAGE_BYTES, LiveSite
from sitemapng.audit.scope import SitemapScope
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import BaseUrl, rebased
from sitemapng.net.http import HttpError
from sitemapng.pages import site_files
from sitemapng.pages.facts import PageFacts, inspect
from sitemapng.pages.non_pages import is_html
from sitemapng.services.rules import ServiceRules
from sitemapng.sitemaps.discovery import LocalSource, SitemapSource

_NO_PAGE = "sitemapng-no-such-page"


def find_moves(source: SitemapSource, urls: list[str]) -> tuple[dict[str, str], list[str]]:
    """The target of each URL that redirects, and warnings."""
    if not urls or (base := SitemapScope(source).widest()) is None:
        return {}, []
    urls = [url for url in urls if base.below(url) is not None]
    if isinstance(source, LocalSource):
        target_of = partial(
            _target_in_folder, source.folder, base, ServiceRules(source.folder, base)
        )
        return _without_catch_all({url: target_of(url) for url in urls}, target_of, base), []
    if not source.opener.allows((live := LiveSite(source, base)).url):
        return {}, [
            "redirected URLs count as removed. To look for redirects, pass --allow-host "
            f"{base.host}"
        ]
    site = _LiveTargets(live, base)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        targets = dict(zip(urls, pool.map(site.target_of, urls[:DEFAULT_MAX_PAGES]), strict=False))
    moves = _without_catch_all(targets, site.target_of, base)
    if site.failure:
        return moves, [f"some redirected URLs may count as removed, because {site.failure}"]
    if len(urls) > DEFAULT_MAX_PAGES:
        return moves, [
            f"only the first {DEFAULT_MAX_PAGES:,} removed URLs were checked for a redirect"
        ]
    return moves, []


def _without_catch_all(
    targets: dict[str, str | None], target_of: Callable[[str], str | None], base: BaseUrl
) -> dict[str, str]:
    """A page has not moved if it ends up where any made-up address does, such as at a login."""
    anywhere = any(targets.values()) and target_of(base.url + _NO_PAGE)
    # A login page is often told where the visitor came from.
    fallback = anywhere and anywhere.partition("?")[0]
    return {url: to for url, to in targets.items() if to and to.partition("?")[0] != fallback}


def _target_in_folder(folder: Path, base: BaseUrl, host: ServiceRules, url: str) -> str | None:
    if target := host.redirect(url):
        return target
    file = site_files.file_for(folder, base.below(url) or "")
    if file is None or not is_html(file):
        return None
    with (folder / file).open("rb") as stream:
        return _refresh(inspect(stream.read(MAX_PAGE_BYTES), url))


def _refresh(facts: PageFacts) -> str | None:
    objection = facts.objection()
    return facts.redirect if objection and objection[0] == Reason.REDIRECT else None


class _LiveTargets:
    """Asks a site, or its staging copy, until one request fails."""

    def __init__(self, site: LiveSite, base: BaseUrl) -> None:
        self.failure: HttpError | None = None
        self._site, self._base = site, base

    def target_of(self, url: str) -> str | None:
        if self.failure:
            return None
        try:
            _, target, facts = self._site.ask(url)
        except HttpError as error:
            self.failure = error
            return None
        return rebased(target, self._site.url, self._base.url) if target else _refresh(facts)
