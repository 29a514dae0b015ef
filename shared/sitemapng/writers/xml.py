"""The XML sitemap: a flat file, or an index of section files."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, ClassVar

from msgspec import Meta

from sitemapng.contracts import Listing
from sitemapng.markup.sitemap_xml import Elements, sitemapindex, urlset, whole_file
from sitemapng.markup.webpage import asset
from sitemapng.model import limits
from sitemapng.model.batch import Batch
from sitemapng.model.dates import format_time
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.options import OptionError, Settings, check
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.publish.theme import write_theme_list
from sitemapng.sitemaps.own_files import mark
from sitemapng.storage.fileset import FileSet, check_file_name
from sitemapng.storage.view import FileContent, newest_date
from sitemapng.writers.sections import Part, write_section


class XmlWriter(Settings, frozen=True, kw_only=True):
    """XML sitemaps: a single file if that is enough, or else an index of section files."""

    reads_content: ClassVar[bool] = False

    filename: Annotated[
        str,
        Meta(
            description="The file name of the sitemap, or of the index if there are several files."
        ),
    ] = SITEMAP_NAME
    index: Annotated[bool, Meta(description="Write an index even if all URLs fit in one file.")] = (
        False
    )
    stylesheet: Annotated[bool, Meta(description="Make the files readable in a browser.")] = False

    def __post_init__(self) -> None:
        check("filename", check_file_name, self.filename)
        if not self.filename.endswith(".xml"):
            raise OptionError("filename", "must end with .xml")

    def write(self, listing: Listing, files: FileSet) -> str:
        stem = self.filename.removesuffix(".xml")
        styles = write_stylesheets(files, stem) if self.stylesheet else ()
        news = _recent_news(listing)
        for_theme = self.filename == SITEMAP_NAME and bool(listing.theme_pages)
        included = _included(listing)
        if not (self.index or news or included or listing.config.gzip) and (
            flat := _flat_file(listing, self.filename, styles, for_theme)
        ):
            files.write(self.filename, flat)
            return self.filename
        name = self.filename
        if for_theme and write_theme_list(listing.theme_pages, files, listing.problems, styles):
            name = f"{stem}-index.xml"
        parts = [
            part
            for section in listing.sections
            for part in write_section(listing, section, f"{stem}.{section}", files, styles)
        ]
        parts += _write_news(news, stem, files, styles, listing.config.max_urls)
        write_index(listing, name, parts, files, styles, included)
        return name


def write_index(
    listing: Listing,
    name: str,
    parts: Sequence[Part],
    files: FileSet,
    styles: Sequence[str] = (),
    included: Sequence[str] = (),
) -> None:
    base = listing.files_base.url
    own = {base + part: date for part, date in parts}
    for url in {*own, base + name}.intersection(included):
        raise OptionError("include_sitemaps", f"cannot name {url}, which sitemapng writes itself")
    content = sitemapindex(name, own.items(), styles, included)
    if len(parts) + len(included) > limits.MAX_INDEX_ENTRIES or len(content) > limits.MAX_BYTES:
        raise SitemapError(
            f"{len(parts):,} files are too many for one index: use fewer sections, "
            "or raise 'max_urls'"
        )
    files.write(name, content)


def _included(listing: Listing) -> list[str]:
    """Other tools' sitemaps belong to the main site, not to a writer with a site of its own."""
    config = listing.config
    if config.base_url and BaseUrl(config.base_url).url != listing.base.url:
        return []
    return list(dict.fromkeys(map(listing.base.resolve, config.included_sitemaps)))


def _flat_file(
    listing: Listing, name: str, styles: Sequence[str], for_theme: bool
) -> FileContent | None:
    if len(listing.sections) > 1 or listing.run.entries(listing.sections, ids=True):
        return None
    entries = listing.entries()
    if for_theme and {entry.url for entry in entries} != {page.url for page in listing.theme_pages}:
        return None
    return whole_file(name, entries, styles, listing.config.max_urls)


def _recent_news(listing: Listing) -> list[Entry]:
    if not listing.run.has(lambda category: category.has_news):
        return []
    oldest = format_time(listing.clock.now - timedelta(days=limits.MAX_NEWS_DAYS))
    return [
        Entry(entry.url, lastmod=entry.lastmod, news=news)
        for entry in listing.entries()
        if (news := entry.news) and news.date >= oldest and not listing.clock.is_future(news.date)
    ]


def _write_news(
    news: list[Entry], stem: str, files: FileSet, styles: Sequence[str], max_urls: int
) -> list[Part]:
    parts: list[Part] = []
    size = min(limits.MAX_NEWS_URLS, max_urls)
    for start in range(0, len(news), size):
        name = f"{stem}-news{f'-{len(parts) + 1}' if parts else ''}.xml"
        entries = Batch.of(news[start : start + size])
        files.write(name, urlset(name, Elements.of(entries, news=True), styles))
        parts.append((name, newest_date(entries)))
    return parts


def write_stylesheets(files: FileSet, stem: str) -> list[str]:
    """Return the names that each sitemap must refer to."""
    name = f"{stem}-style.css"
    files.write(name, f"/*{mark(name)}*/\n{asset('sitemap.css')}".encode())
    return [name]
