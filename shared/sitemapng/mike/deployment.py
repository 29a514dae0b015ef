"""What mike has deployed, and at which URLs."""

import posixpath
from pathlib import Path
from typing import Annotated, Any

from msgspec import DecodeError, Meta, Struct, json

from sitemapng.model.options import check
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.model.spellings import encode_path
from sitemapng.model.urls import BaseUrl
from sitemapng.zensical.project import Project

_FolderName = Annotated[str, Meta(pattern=r"^(?!\.\.?$)[^/\\]+$")]


class Version(Struct, frozen=True):
    """An item of versions.json."""

    version: _FolderName
    aliases: list[_FolderName] = []
    properties: Any = None

    @property
    def is_hidden(self) -> bool:
        """Whether the version selector leaves it out."""
        return isinstance(self.properties, dict) and bool(self.properties.get("hidden"))


class Deployment:
    """The versions in a folder that holds the files of mike's branch."""

    def __init__(self, files: Path, project: Project, prefix: str | None, url: str | None) -> None:
        """`prefix` and `url` override the project's `deploy_prefix` and `site_url`."""
        options = next((own for own in project.plugins("mike") if isinstance(own, dict)), {})
        prefix = str(options.get("deploy_prefix") or "") if prefix is None else prefix
        self.project = project
        self.prefix = posixpath.normpath(f"/{prefix.strip('/')}")[1:]
        self.root = files / self.prefix
        self.canonical = str(options.get("canonical_version") or "")
        self.versions = self._read_versions()
        # Each version, under its own name and under its aliases.
        self.folders = {name: v for v in self.versions for name in (v.version, *v.aliases)}
        self.base = BaseUrl(url) if url else self._site_url()
        # mike adds no prefix to URLs. A service can serve the branch, or a folder of it.
        steps = self.base.path.count("/")
        is_served = f"/{encode_path(self.prefix)}/".endswith(f"/{self.base.path}")
        self.host_root = [self.root, *self.root.parents][steps] if is_served else None

    def find(self, name: str) -> Version:
        if name not in self.folders:
            raise SitemapError(f"mike has not deployed '{name}'. {suggest(name, self.folders)}")
        return self.folders[name]

    def url_of(self, version: Version) -> str:
        """The `site_url` that mike built it with."""
        return f"{self.base.url}{encode_path(self.canonical or version.version)}/"

    def _read_versions(self) -> list[Version]:
        name = posixpath.join(self.prefix, "versions.json")
        try:
            return json.decode((self.root / "versions.json").read_bytes(), type=list[Version])
        except OSError:
            raise SitemapError(
                f"the branch has no {name}. Run `mike deploy` first, or pass the --branch and "
                "--deploy-prefix that you gave it."
            ) from None
        except (DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise SitemapError(f"the branch's {name} is not a list of versions: {error}") from None

    def _site_url(self) -> BaseUrl:
        path, url = self.project.path, self.project.url
        if url is None:
            raise SitemapError(f"there is no base URL: set site_url in {path}, or pass --base-url")
        check("site_url", BaseUrl, url)
        base = BaseUrl(url)
        if (name := posixpath.basename(base.path.rstrip("/"))) in self.folders:
            raise SitemapError(
                f"{path}: site_url ends in /{name}/, and mike adds the version after it, so the "
                f"URLs are dead. Remove '{name}/', set mike's 'canonical_version: {name}' and "
                "deploy again. If versions.json really is at that URL, pass it as --base-url."
            )
        return base
