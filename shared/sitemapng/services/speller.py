"""How a page's URL is spelled in the sitemap."""

from pathlib import Path

from sitemapng.model.spellings import STYLES
from sitemapng.model.urls import BaseUrl
from sitemapng.services.detection import service_for


class Speller:
    """Spells URLs by the option `url_style`, or else as the service does. False if neither does."""

    def __init__(self, folder: Path | None, base: BaseUrl, url_style: str | None) -> None:
        self._style = STYLES[url_style] if url_style else service_for(folder).style()
        self._base = base

    def __bool__(self) -> bool:
        return self._style is not None

    def listed_as(self, url: str, file: str | None) -> str:
        if self._style is None or "?" in url or not self._base.below(url):
            return url
        listed = self._style(url, file)
        return self._base.url if f"{listed}/" == self._base.url else listed
