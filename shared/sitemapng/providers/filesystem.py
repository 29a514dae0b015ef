"""The pages of a folder of HTML, by the same rules as the host plugins."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from sitemapng.config import PatternList
from sitemapng.contracts import Context
from sitemapng.dates.entry_notes import DateNotes, storable
from sitemapng.dates.history.repository import is_untracked
from sitemapng.model.dates import from_timestamp
from sitemapng.model.display import printable
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings, check
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import Problems, SitemapError, plural
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import is_same_page, path_of_file
from sitemapng.model.urls import rebased
from sitemapng.pages import site_files
from sitemapng.pages.facts import inspect
from sitemapng.pages.non_pages import is_html
from sitemapng.providers.build_times import BuildTimes
from sitemapng.providers.folder_sitemap import (
    FolderSitemap,
    UnreadableSitemap,
    folders_with_sitemaps,
)
from sitemapng.providers.page_entries import describe_found_page, drop_dead_images, file_entry
from sitemapng.publish.omissions import OmissionNotes
from sitemapng.services.folder_rules import FolderRules
from sitemapng.sitemaps.own_files import Omissions
from sitemapng.storage.workers import map_pages

_MAX_STUB_BYTES = 20_000
_PAGES_TO_NAME = 5
_NEVER_LISTED = (Reason.ERROR_PAGE, Reason.NO_PAGE, Reason.REDIRECT)


class ScanOptions(Settings, frozen=True, kw_only=True):
    """How to read a folder."""

    path: Annotated[Path, Meta(description="The folder that is served at the base URL.")]
    dates: Annotated[
        Literal["git", "mtime", "stated"],
        Meta(
            description=(
                "What dates a page beside the date that it states: git, the file's mtime if it "
                "states none, or nothing (stated)."
            )
        ),
    ] = "git"

    drafts: Annotated[
        PatternList | None,
        Meta(description="Patterns of drafts to leave out. Default in a scan: Pelican's /drafts/"),
    ] = None
    use_sitemaps: Annotated[
        bool,
        Meta(
            description=(
                "If the folder already has a generator's sitemap, keep its data and leave out the "
                "pages that it leaves out."
            )
        ),
    ] = True
    unlisted: Annotated[
        Literal["include", "exclude"] | None,
        Meta(
            description=(
                "Whether to list the pages that the folder's sitemap lacks, if nothing shows "
                "that a generator wrote it or that they are newer. Default: the run stops."
            )
        ),
    ] = None

    def __post_init__(self) -> None:
        check("drafts", Patterns, self.drafts)

    def scan(self, context: Context) -> Iterator[Entry]:
        files = self.files()
        return Scan(self, context, files, set(files)).entries()

    def files(self) -> list[str]:
        if not self.path.is_dir():
            raise SitemapError(f"{self.path} is not a folder")
        return list(site_files.walk(self.path))


class FolderOptions:
    """The provider's options and its folder's rules, for a scan and for a Zensical project."""

    def __init__(self, provider: ScanOptions, context: Context, drafts: str = "") -> None:
        self._provider = provider
        self._rules = FolderRules(provider.path, context.base, context.config.url_style)
        self._drafts = Patterns(drafts if provider.drafts is None else provider.drafts)

    def apply(self, entry: Entry, file: str) -> None:
        if pattern := self._drafts.match(path_of_file(file)):
            entry.leave_out(Reason.DRAFT, f"the provider's 'drafts' pattern {pattern}")
        if objection := self._rules.objection(entry.url, file):
            entry.leave_out(*objection)
        if self._provider.dates != "git":
            notes = DateNotes.on(entry)
            notes.source_path = notes.built_path = notes.article = None
            notes.includes = notes.source_patterns = notes.named_sources = ()
        if self._provider.dates == "mtime" and entry.lastmod is None:
            entry.lastmod = from_timestamp(os.path.getmtime(f"{self._provider.path}/{file}"))
            entry.dated_by = "the file's mtime"


class Scan:
    """Reads the `chosen` of a folder's `files`. `own_url` is the base URL of its pages' links."""

    def __init__(
        self,
        options: ScanOptions,
        context: Context,
        files: list[str],
        chosen: set[str],
        own_url: str | None = None,
    ) -> None:
        self._options, self._context, self._root = options, context, options.path
        self._files, self._chosen, self._own_url = dict.fromkeys(files), chosen, own_url
        self._exclude = Patterns(context.config.exclude)
        self._build = BuildTimes(self._root)
        # A folder that its repository does not track was built there.
        self._is_build = options.dates == "git" and is_untracked(self._root)
        # The deepest first: a site in a subfolder knows its own pages best.
        self._sitemaps = list(self._read_sitemaps()) if options.use_sitemaps else []

    def entries(self) -> Iterator[Entry]:
        context = self._context
        options = FolderOptions(self._options, context, site_files.DRAFTS)
        lacked: defaultdict[FolderSitemap, dict[str, Entry]] = defaultdict(dict)
        for file, entry in self._read_all():
            sitemap = self._sitemap_for(file)
            listing = sitemap if sitemap and file in sitemap.listed else None
            if listing and self._options.dates != "mtime":
                self._date_as_listed(entry, file, listing)
            options.apply(entry, file)
            if sitemap and not listing and entry.reason not in _NEVER_LISTED:
                lacked[sitemap][file] = entry
            else:
                yield entry
        for sitemap, entries in lacked.items():
            if sitemap.omissions is not Omissions.NONE:
                self._decide_on_lacked(sitemap, entries)
            yield from entries.values()
        for sitemap in self._sitemaps:
            for url in sitemap.dead:
                message = f"{url} is no longer listed, because the folder has no file for it"
                context.problems.warn("dead-url", message, sitemap.name)

    def _decide_on_lacked(self, sitemap: FolderSitemap, entries: dict[str, Entry]) -> None:
        """A page that a sitemap lacks is either private or newer than the sitemap."""
        unlisted = self._options.unlisted
        if unlisted == "include" and not sitemap.is_generators:
            return
        newer = sitemap.newer_among(entries)
        older = {file: entry for file, entry in entries.items() if file not in newer}
        at_stake = [
            file
            for file, entry in older.items()
            if entry.reason is None and not self._exclude.match(path_of_file(file), file)
        ]
        if not (sitemap.is_generators or unlisted):
            if at_stake:
                raise SitemapError(_doubt_about(self._root / sitemap.name, at_stake))
            return
        for entry in older.values():
            OmissionNotes.on(entry).folder = printable(str((self._root / sitemap.folder).resolve()))
            entry.leave_out(Reason.OMITTED, sitemap.name)
        # What our plugin has left out is no surprise.
        if at_stake and sitemap.omissions is not Omissions.ALL:
            message = (
                f"this sitemap omits {plural(len(at_stake), 'page')}, so the new one does too, "
                "until the generator writes it again. If no generator does, delete it once."
            )
            self._context.problems.info("omitted", message, sitemap.name)

    def _read_all(self) -> Iterator[tuple[str, Entry]]:
        """Each file that is a page or is asked for, read on several cores if there are many."""
        wanted = Patterns(self._context.config.files)

        def read(file: str) -> tuple[Entry | None, Problems]:
            context = replace(self._context, problems=Problems())
            return self._read(file, wanted, context), context.problems

        files = [file for file in self._files if file in self._chosen]
        for file, (entry, problems) in zip(files, map_pages(read, files), strict=True):
            self._context.problems.absorb(problems)
            if entry:
                yield file, entry

    def _read(self, file: str, wanted: Patterns, context: Context) -> Entry | None:
        sitemap = self._sitemap_for(file)
        listing = sitemap if sitemap and file in sitemap.listed else None
        if is_html(file):
            return self._page_entry(file, listing, context)
        if not (listing or site_files.is_wanted(file, wanted, context.config.indexnow_key)):
            return None
        entry = file_entry(context.base, self._root, file, None)
        self._note_origin(entry, listing)
        if listing:
            listing.describe(entry, file)
        return entry

    def _sitemap_for(self, file: str) -> FolderSitemap | None:
        for each in self._sitemaps:
            # A language's list has only pages. Its documents are in the sitemap above.
            is_whole = each.omissions in (Omissions.ALL, Omissions.OLDER)
            if file.startswith(each.folder) and (is_whole or file in each.listed or is_html(file)):
                return each
        return None

    def _read_sitemaps(self) -> Iterator[FolderSitemap]:
        built_folder = self._context.sites.built
        for folder in sorted(folders_with_sitemaps(self._chosen), reverse=True):
            # While a host builds, the sitemap in its folder is that of the build before.
            if built_folder and built_folder.resolve() == (self._root / folder).resolve():
                continue
            try:
                if sitemap := FolderSitemap(self._root, folder, self._files, self._context):
                    yield sitemap
            except UnreadableSitemap as error:
                message = f"{error}. Its dates are not kept, and the pages it omits are listed."
                self._context.problems.warn("unreadable-sitemap", message)

    def _page_entry(self, file: str, listing: FolderSitemap | None, context: Context) -> Entry:
        path = f"{self._root}/{file}"
        entry = Entry(context.base.url + path_of_file(file), source=file, filename=file)
        try:
            html = site_files.read_html(path, "'exclude'")
        except SitemapError:
            if not self._exclude.match(path_of_file(file), file):
                raise
            entry.leave_out(Reason.EXCLUDED)
            return entry
        entry.size, entry.content_type = len(html), "text/html"
        facts = inspect(html, entry.url)
        if facts.canonical and self._own_url and context.base.below(facts.canonical) is None:
            facts.canonical = rebased(facts.canonical, self._own_url, context.base.url)
        if self._leads_back(facts.canonical, entry.url):
            facts.canonical = None
        describe_found_page(entry, facts, file, context)
        if listing:
            listing.describe(entry, file)
        drop_dead_images(entry, context.base, self._root)
        if entry.reason is None:
            entry.url = facts.canonical or entry.url  # The site's own spelling of this address.
        if entry.lastmod and self._build.has(entry.lastmod, file):
            entry.lastmod = None
        DateNotes.on(entry).stated = entry.lastmod
        self._note_origin(entry, listing, has_tag=bool(facts.generator))
        return entry

    def _note_origin(
        self, entry: Entry, listing: FolderSitemap | None, *, has_tag: bool = False
    ) -> None:
        """A file that was written by hand is its own source."""
        path = f"{self._root}/{entry.filename}"
        if has_tag or self._is_build or (listing and listing.tag):
            DateNotes.on(entry).built_path = storable(path)
        else:
            DateNotes.on(entry).source_path = storable(path)

    def _leads_back(self, canonical: str | None, url: str) -> bool:
        """Whether a page's canonical URL only redirects to it, as an alias of mike's can."""
        if canonical is None or is_same_page(canonical, url):
            return False
        path = self._context.base.below(canonical)
        if path is None or (file := site_files.file_for(self._root, path)) not in self._files:
            return False
        stub = self._root / str(file)
        if stub.stat().st_size > _MAX_STUB_BYTES:
            return False
        target = inspect(stub.read_bytes(), canonical).redirect
        return target is not None and is_same_page(target, url)

    def _date_as_listed(self, entry: Entry, file: str, listing: FolderSitemap) -> None:
        date, modified = listing.date_of(file, self._build), os.path.getmtime(self._root / file)
        is_stale = not DateNotes.of(entry).built_path and listing.is_older_than(modified)
        # Our plugin has seen the page being rendered, and knows more than a scan can find out.
        is_final = listing.omissions is Omissions.ALL
        if date and not is_stale and (is_final or date > (entry.lastmod or "")):
            entry.lastmod, entry.dated_by = date, f"its date in {listing.name}"
            DateNotes.on(entry).stated = None if is_final else date


def _doubt_about(sitemap: Path, files: list[str]) -> str:
    more = len(files) - _PAGES_TO_NAME
    names = ", ".join(files[:_PAGES_TO_NAME]) + (f" and {more:,} more" if more > 0 else "")
    return (
        f"{sitemap} lacks {plural(len(files), 'page')} of its folder: {names}. Nothing shows "
        "whether they are private or the sitemap is out of date, so nothing was written. To keep "
        "them out, run `dump` with `--unlisted exclude`. To list them, run it with `--unlisted "
        "include`. The provider's option 'unlisted' does the same."
    )
