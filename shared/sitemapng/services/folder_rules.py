"""The files in a site's folder that keep its pages out: robots.txt, and the service's rules."""

from collections.abc import Sequence
from pathlib import Path

from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.net.robots import Robots
from sitemapng.services.rules import ServiceRules


class FolderRules:
    """The rules of the folder that is served at `base`."""

    def __init__(self, folder: Path | None, base: BaseUrl) -> None:
        self.robots = Robots.of_folder(folder)
        self.service = ServiceRules(folder, base)

    def objections(self, urls: Sequence[str], files: Sequence[str | None]) -> dict[int, Objection]:
        """Why each URL is not to be listed, by its position. `files` are those built for them."""
        found: dict[int, Objection] = {}
        for at, (url, file) in enumerate(zip(urls, files, strict=True) if self.service else ()):
            if objection := self.service.objection(url, is_built=bool(file)):
                found[at] = objection
        return found | dict.fromkeys(self.robots.forbidden(urls), (Reason.ROBOTS, None))

    def objection(self, url: str, file: str | None = None) -> Objection | None:
        return self.objections([url], [file]).get(0)
