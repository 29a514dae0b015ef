from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from sitemapng import Context, Entry, FileSet, Listing, Settings, SitemapError


class Recipes(Settings, frozen=True):
    """A page for each recipe file."""

    folder: Annotated[Path, Meta(description="The folder of .recipe files.")]

    def entries(self, context: Context) -> Iterator[Entry]:
        if not self.folder.is_dir():
            raise SitemapError(f"{self.folder} is not a folder")
        for path in self.folder.glob("*.recipe"):
            yield Entry(url=f"recipes/{path.stem}/", title=path.stem.title())


class Shallow(Settings, frozen=True):
    """Leave out the pages that lie too deep."""

    depth: Annotated[int, Meta(ge=1, description="The most folders in a path.")] = 2

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        for entry in entries:
            if entry.url.removeprefix(context.base.url).count("/") > self.depth:
                entry.enabled = False
            yield entry


class Markdown(Settings, frozen=True):
    """A list of links."""

    def write(self, listing: Listing, files: FileSet) -> None:
        with files.reserve("links.md") as stream:
            for entry in listing.entries():
                stream.write(f"- <{entry.url}>\n".encode())
