"""Entries as data."""

from typing import Annotated

from msgspec import Meta, json

from sitemapng.contracts import Listing
from sitemapng.fields.table import row_of
from sitemapng.model.options import OptionError, Settings, check
from sitemapng.storage.batches import batched
from sitemapng.storage.fileset import FileSet, check_file_name


class JsonlWriter(Settings, frozen=True, kw_only=True):
    """JSON Lines with every field of each listed entry. The list provider reads it back."""

    filename: Annotated[str, Meta(description="The file's name.")] = "sitemap.jsonl"

    def __post_init__(self) -> None:
        check("filename", check_file_name, self.filename)
        if self.filename.endswith(".gz"):
            raise OptionError("filename", "cannot end with .gz: the file is not compressed")

    def write(self, listing: Listing, files: FileSet) -> None:
        encoder = json.Encoder()
        with files.reserve(self.filename) as stream:
            for batch in batched(listing.entries()):
                stream.write(encoder.encode_lines([row_of(entry) for entry in batch]))
