"""The pages of a folder of HTML, by the same rules as the host plugins."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from sitemapng.config import PatternList
from sitemapng.contracts import Context
from sitemapng.model.dates import from_timestamp
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings, check
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError, plural
from sitemapng.model.reasons import Reason
from sitemapng.model.showing import printable
from sitemapng.model.spellings import is_same_page, path_of_file
from sitemapng.pages import built
from sitemapng.pages.content import describe_page
from sitemapng.pages.facts import inspect
from sitemapng.pages.folder_rules import FolderRules
from sitemapng.pages.kinds import is_html, why_no_page
from sitemapng.pages.stated import MODIFIED, newest_stated
from sitemapng.providers.build_times import BuildTimes
from sitemapng.providers.folder_sitemap import (
    FolderSitemap,
    UnreadableSitemap,
    folders_with_sitemaps,
)
from sitemapng.sitemaps.omissions import Omissions

_MAX_STUB_BYTES = 20_000
_NEVER_LISTED = (Reason.ERROR_PAGE, Reason.NO_PAGE, Reason.REDIRECT)


class FilesystemProvider(Settings, frozen=True, kw_only=True):
    """The pages in a folder of HTML, such as the output of any site generator."""

    path: Annotated[Path, Meta(description="The folder that is served at the base URL.")]
    dates: Annotated[
        Literal["git", "mtime", "stated"],
        Meta(
            description=(
                "Where to get the date of a page that has none of its own: from git, from the "
                "file's mtime, or nowhere (stated)."
            )
        ),
    ] = "git"

    drafts: Annotated[
        PatternList,
        Meta(
            description=(
                "Patterns of draft pages to leave out. Pelican builds its drafts into the site."
            )
        ),
    ] = built.DRAFTS
    use_sitemaps: Annotated[
        bool,
        Meta(
            description=(
                "If the folder already has a generator's sitemap, keep its data and leave out the "
                "pages that it leaves out."
            )
        ),
    ] = True
    project: Annotated[
        Path | None,
        Meta(
            description=(
                "The config file of the Zensical project that built the folder. Default: the one "
                "above the folder."
            )
        ),
    ] = None

    def __post_init__(self) -> None:
        check("drafts", Patterns, self.drafts)

    def entries(self, context: Context) -> Iterator[Entry]:
        if not self.path.is_dir():
            raise SitemapError(f"{self.path} is not a folder")
        return _Scan(self, context).entries()


class _Scan:
    def __init__(self, options: FilesystemProvider, context: Context) -> None:
        self._options, self._context, self._root = options, context, options.path
        self._files = dict.fromkeys(built.walk(self._root))
        self._exclude = Patterns(context.config.exclude)
        self._needs_content = built.needs_content(context.config)
        self._build = BuildTimes(self._root)
        # The deepest first: a site in a subfolder knows its own pages best.
        self._sitemaps = list(self._read_sitemaps()) if options.use_sitemaps else []
        self._generated = {each.folder for each in self._sitemaps if each.has_generator_tags}

    def entries(self) -> Iterator[Entry]:
        context = self._context
        rules = FolderRules(self._root, context.base)
        wanted, drafts = Patterns(context.config.files), Patterns(self._options.drafts)
        lacked: Counter[FolderSitemap] = Counter()
        for file in self._files:
            sitemap = self._sitemap_for(file)
            listing = sitemap if sitemap and file in sitemap.listed else None
            if is_html(file):
                entry = self._page_entry(file, listing)
            elif listing or built.is_wanted(file, wanted, context.config.indexnow_key):
                entry = built.file_entry(context.base, self._root, file, f"{self._root}/{file}")
                if listing:
                    listing.describe(entry, file)
            else:
                continue
            if pattern := drafts.match(path_of_file(file)):
                entry.leave_out(Reason.DRAFT, f"the provider's 'drafts' pattern {pattern}")
            rules.apply(entry)
            if sitemap and not listing and entry.reason not in _NEVER_LISTED:
                lacked[sitemap] += entry.reason is None
                if sitemap.is_generators:
                    entry.omitted_in = printable(str((self._root / sitemap.folder).resolve()))
                    entry.leave_out(Reason.OMITTED, sitemap.name)
            self._date(entry, file, listing)
            yield entry
        for sitemap in self._sitemaps:
            for url in sitemap.dead:
                message = f"{url} is no longer listed, because the folder has no file for it"
                context.problems.warn("dead-url", message, sitemap.name)
        for sitemap, count in (+lacked).items():
            if sitemap.is_generators:
                message = (
                    f"this sitemap omits {plural(count, 'page')}, so the new one does too, until "
                    "the generator writes it again. If no generator does, delete it once."
                )
                context.problems.info("omitted", message, sitemap.name)
            elif sitemap.omissions is Omissions.UNKNOWN:
                message = (
                    f"this sitemap lacks {plural(count, 'page')} of the folder. Nothing shows "
                    "that a generator wrote it, so it keeps no page out. Use 'exclude' for that."
                )
                context.problems.info("outdated-sitemap", message, sitemap.name)

    def _sitemap_for(self, file: str) -> FolderSitemap | None:
        for each in self._sitemaps:
            # A language's list has only pages. Its documents are in the sitemap above.
            if file.startswith(each.folder) and (file in each.listed or is_html(file)):
                return each
        return None

    def _read_sitemaps(self) -> Iterator[FolderSitemap]:
        host_folder = self._context.host_folder
        for folder in sorted(folders_with_sitemaps(self._files), reverse=True):
            # While a host builds, the sitemap in its folder is that of the build before.
            if host_folder and host_folder.resolve() == (self._root / folder).resolve():
                continue
            try:
                if sitemap := FolderSitemap(self._root, folder, self._files, self._context):
                    yield sitemap
            except UnreadableSitemap as error:
                message = f"{error}. Its dates are not kept, and the pages it omits are listed."
                self._context.problems.warn("unreadable-sitemap", message)

    def _page_entry(self, file: str, listing: FolderSitemap | None) -> Entry:
        context, path = self._context, f"{self._root}/{file}"
        entry = Entry(context.base.url + path_of_file(file), source=file, filename=file)
        try:
            html = built.read_html(path, "'exclude'")
        except SitemapError:
            if not self._exclude.match(path_of_file(file), file):
                raise
            entry.leave_out(Reason.EXCLUDED)
            return entry
        facts = built.read_page(entry, html)
        if entry.reason is Reason.CANONICAL and self._leads_back(facts.canonical, entry.url):
            entry.reason = entry.detail = facts.canonical = None
        if objection := why_no_page(file, facts.html):
            entry.leave_out(*objection)
        entry.title, entry.alternates = facts.title, facts.alternates or None
        entry.themed = facts.reads_sitemap_of(context.base.url)
        if self._needs_content:
            describe_page(entry, facts.tree, facts.base, images=context.config.images)
        if listing:
            listing.describe(entry, file)
        built.drop_dead_images(entry, context.base, self._root)
        if entry.reason is None:
            entry.url = facts.canonical or entry.url  # The site's own spelling of this address.
            date = newest_stated(stated := facts.dates(), context.clock, context.problems, file)
            entry.lastmod = None if date and self._build.has(date, file) else date
            if not any(value for name, value in stated if name in MODIFIED):
                entry.created = entry.lastmod
        # The commit that holds a generated page is a build, not an edit.
        if not (facts.generated or (listing and listing.folder in self._generated)):
            entry.source_path = path
        return entry

    def _leads_back(self, canonical: str | None, url: str) -> bool:
        """Whether a page's canonical URL only redirects to it, as an alias of mike's can."""
        path = self._context.base.below(canonical or "")
        if path is None or (file := built.file_for(self._root, path)) not in self._files:
            return False
        stub = self._root / str(file)
        if stub.stat().st_size > _MAX_STUB_BYTES:
            return False
        target = inspect(stub.read_bytes(), canonical or "").redirect
        return target is not None and is_same_page(target, url)

    def _date(self, entry: Entry, file: str, listing: FolderSitemap | None) -> None:
        path, source = f"{self._root}/{file}", self._options.dates
        if source == "mtime":
            if entry.lastmod is None:
                entry.lastmod = from_timestamp(os.path.getmtime(path))
                entry.dated_by = "the file's mtime"
        elif listing:
            modified = os.path.getmtime(path)
            date = listing.date_of(file, self._build)
            is_stale = entry.source_path is not None and listing.is_older_than(modified)
            if date and not is_stale and date > (entry.lastmod or ""):
                entry.lastmod, entry.dated_by = date, f"its date in {listing.name}"
                # A later edit in git counts, in case the sitemap is no longer kept up to date.
                entry.created = date
        if source != "git" or (listing and listing.folder in self._generated):
            entry.source_path = None
