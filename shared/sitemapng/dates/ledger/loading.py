"""Find the ledger that the last run left: in a file, or on the deployed site."""

import os
from functools import cache
from urllib.parse import quote, unquote, urljoin

from sitemapng.config import Config
from sitemapng.dates.ledger.records import Ledger, NotALedgerError
from sitemapng.model.file_names import LEDGER_NAME
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.net import http

FIRST_DEPLOYMENT = "SITEMAPNG_FIRST_DEPLOYMENT"
_SECONDS_BEFORE_ASKING_AGAIN = 1
_MAX_PAGES_TO_ASK_FOR = 100
# S3 answers 403 for a missing file.
_MISSING = (403, 404, 410)


def open_ledger(config: Config, base: BaseUrl) -> Ledger:
    """A ledger that exists and cannot be read stops the run."""
    if config.publish_ledger:
        folder = BaseUrl(config.ledger_url or _folder_of_version(base))
        ledger = _published(folder.url + LEDGER_NAME)
        if ledger.partitions:
            ledger.was_absent = cache(_LastDeployment(base, folder).lacks)
        return ledger
    ledger = Ledger()
    if config.ledger and config.ledger.exists():
        with config.ledger.open("rb") as stream:
            ledger.load(stream, str(config.ledger))
    return ledger


class _LastDeployment:
    """A page that the ledger lacks may be an old one that was not listed. The site can tell."""

    def __init__(self, base: BaseUrl, served_at: BaseUrl) -> None:
        self._base, self._served_at = base, served_at
        self._requests_left = _MAX_PAGES_TO_ASK_FOR

    def lacks(self, url: str) -> bool:
        if not self._requests_left or (path := self._base.below(url)) is None:
            return False
        self._requests_left -= 1
        try:
            with http.HttpClient().without_retries().request(self._served_at.url + path) as answer:
                return answer.status in _MISSING
        except http.HttpError:
            self._requests_left = 0
            return False


def _folder_of_version(base: BaseUrl) -> str:
    """With `canonical_version`, mike gives all versions one base URL, but each its own folder."""
    version = os.environ.get("MIKE_DOCS_VERSION")
    if not version or unquote(base.url).endswith(f"/{version}/"):
        return base.url
    return urljoin(base.url, f"../{quote(version)}/")


def _published(url: str) -> Ledger:
    try:
        ledger = _download(url)
        if ledger is None:
            # A service can answer 404 for a moment while it swaps one deployment for the next.
            http.wait(_SECONDS_BEFORE_ASKING_AGAIN, 404)
            ledger = _download(url)
    except (http.HttpError, NotALedgerError) as error:
        if os.environ.get(FIRST_DEPLOYMENT, "").lower() in ("", "0", "false"):
            cause = (
                error if isinstance(error, http.HttpError) else f"{url} is a web page, not a ledger"
            )
            raise SitemapError(
                "the published ledger cannot be read, and continuing would lose its dates. "
                f"{cause}. If no ledger has been deployed yet, build once with "
                f"{FIRST_DEPLOYMENT}=1 in the environment. If the site is behind a login, use the "
                "option 'ledger' instead."
            ) from None
        ledger = None
    if ledger is None:
        ledger = Ledger()
        ledger.missing_at = url
    return ledger


def _download(url: str) -> Ledger | None:
    try:
        with http.open_url(url) as stream:
            ledger = Ledger()
            ledger.load(stream, url)
    except http.HttpError as error:
        if error.status == 404:
            return None
        raise
    return ledger
