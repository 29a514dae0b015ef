"""A sitemap for visitors."""

from typing import Annotated, ClassVar

from msgspec import Meta

from sitemapng.contracts import Listing
from sitemapng.fields.elements import escape
from sitemapng.markup.webpage import page_start
from sitemapng.model.options import Settings, check
from sitemapng.model.spellings import decoded
from sitemapng.storage.fileset import FileSet, check_file_name


class HtmlWriter(Settings, frozen=True, kw_only=True):
    """A web page for visitors that lists the pages' titles by section."""

    reads_content: ClassVar[bool] = False

    filename: Annotated[str, Meta(description="The page's file name.")] = "sitemap.html"
    title: Annotated[str, Meta(description="The page's heading.")] = "Sitemap"

    def __post_init__(self) -> None:
        check("filename", check_file_name, self.filename)

    def write(self, listing: Listing, files: FileSet) -> None:
        language = listing.config.x_default or "en"
        with files.reserve(self.filename) as stream:
            stream.write(page_start(self.filename, self.title, language).encode())
            for section in listing.sections:
                heading = section.replace("-", " ").replace("_", " ").capitalize()
                stream.write(f"<h2>{heading}</h2>\n<ul>\n".encode())
                for entry in listing.entries(section):
                    text = entry.title or decoded(listing.base.below(entry.url) or entry.url)
                    link = f'<li><a href="{escape(entry.url)}">{escape(text)}</a></li>\n'
                    stream.write(link.encode())
                stream.write(b"</ul>\n")
