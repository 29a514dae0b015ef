"""The files in a site's folder that keep its pages out: robots.txt, and the service's rules."""

from collections.abc import Sequence
from pathlib import Path

from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.net.robots import Robots
from sitemapng.pages.site_files import file_for
from sitemapng.services.rules import ServiceRules
from sitemapng.services.speller import Speller


class FolderRules:
    """The rules of the folder that is served at `base`."""

    def __init__(self, folder: Path | None, base: BaseUrl, url_style: str | None = None) -> None:
        self._folder, self._base = folder or Path(), base
        self.robots = Robots.of_folder(folder)
        self.service = ServiceRules(folder, base)
        self._speller = Speller(folder, base, url_style)

    def file_for(self, url: str) -> str | None:
        """The file that answers a URL. Some services can be set to serve `a.html` as `/a/`."""
        path = self._base.below(url) or ""
        if (file := file_for(self._folder, path)) or not self._speller:
            return file
        file = file_for(self._folder, built := path.removesuffix("/") + ".html")
        return file if self._speller.listed_as(self._base.url + built, file) == url else None

    def objections(self, urls: Sequence[str], files: Sequence[str | None]) -> dict[int, Objection]:
        """Why each URL is not to be listed, by its position. `files` are those built for them."""
        found: dict[int, Objection] = {}
        listed, forbidden = urls, [*self.robots.forbidden(urls)]
        if self._speller and (self.robots or self.service):
            listed = list(map(self._speller.listed_as, urls, files))
            # robots.txt can name a page as it was built, or as it will be listed.
            forbidden += self.robots.forbidden(listed)
        # Where rules hold for other spellings, those for `a.html` include those for `a`.
        asked = listed if self.service.is_exact else map(max, urls, listed)
        for at, (url, file) in enumerate(zip(asked, files, strict=True) if self.service else ()):
            if objection := self.service.objection(url, is_built=bool(file)):
                found[at] = objection
        return found | dict.fromkeys(forbidden, (Reason.ROBOTS, None))

    def objection(self, url: str, file: str | None = None) -> Objection | None:
        return self.objections([url], [file]).get(0)
