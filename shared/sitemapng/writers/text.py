"""The text format: one URL on each line."""

from collections.abc import Iterable
from typing import Annotated, ClassVar

from msgspec import Meta

from sitemapng.contracts import Listing
from sitemapng.model.batch import Batch
from sitemapng.model.options import OptionError, Settings, check
from sitemapng.storage.fileset import FileSet, check_file_name
from sitemapng.writers.sections import Part
from sitemapng.writers.xml import write_index


class TextWriter(Settings, frozen=True, kw_only=True):
    """A text sitemap with one URL on each line. A large one is split, and gets an XML index."""

    reads_content: ClassVar[bool] = False

    filename: Annotated[str, Meta(description="The file's name.")] = "sitemap.txt"

    def __post_init__(self) -> None:
        check("filename", check_file_name, self.filename)
        if not self.filename.endswith(".txt") or self.filename.lower() == "robots.txt":
            raise OptionError("filename", "must end with .txt, and cannot be robots.txt")

    def write(self, listing: Listing, files: FileSet) -> str:
        stem = self.filename.removesuffix(".txt")
        parts: list[Part] = []
        with listing.run.without_ids(listing.sections) as entries:
            for bits, newest, content in entries.shards(_lines, listing.config.max_urls):
                if not bits:
                    files.write(self.filename, content)
                    return self.filename
                name = f"{stem}.{bits}.txt{'.gz' if listing.config.gzip else ''}"
                files.write(name, content)
                parts.append((name, newest))
        write_index(listing, f"{stem}-text.xml", parts, files)
        return f"{stem}-text.xml"


def _lines(_: str, batches: Iterable[Batch]) -> bytes:
    return "".join([f"{url}\n" for batch in batches for url in batch["url"]]).encode()
