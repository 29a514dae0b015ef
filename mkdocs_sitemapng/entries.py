"""MkDocs' pages and files, as entries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.utils.meta import get_data

from mkdocs_sitemapng import neighbours
from mkdocs_sitemapng.page_dates import PageDates, written_in
from sitemapng import Entry
from sitemapng.hosts import Build, BuiltFolder, Reason


class MkDocsSite:
    """A finished build, with the nested builds of its other languages."""

    def __init__(self, build: Build, dates: PageDates, *, dirty: bool) -> None:
        self.url: str | None = None
        self._build = build
        self._dates = dates
        self._dirty = dirty
        self._pages: list[File] = []
        self._latest = 0
        self._static: dict[str, str | None] = {}
        self._encrypts = False
        self._theme_folders: list[str] = []
        self._edit_paths: dict[str, list[str]] = {}
        self._nav_file: str | None = None
        self._contexts: dict[int, Mapping[str, Any]] = {}
        self._tagged: defaultdict[int, list[Page]] = defaultdict(list)

    def note_files(self, config: MkDocsConfig) -> None:
        """gen-files forgets each edit path once its page is rendered."""
        with neighbours.tolerating("gen-files", self._build.problems):
            self._edit_paths |= {page: [path] for page, path in neighbours.edit_paths(config)}

    def add_build(self, files: Files, config: MkDocsConfig) -> None:
        if not self._pages:
            self.url = config.site_url
        self._latest = len(self._pages)
        self._encrypts = neighbours.encrypts_pages(config)
        self._nav_file = neighbours.nav_file(config)
        self._theme_folders = list(filter(None, [config.theme.custom_dir]))
        problems = self._build.problems
        with neighbours.tolerating("tags", problems):
            for listing, page in neighbours.tagged_pages(config):
                self._tagged[id(listing)].append(page)
        for file in files:
            if not file.is_documentation_page():
                self._static[file.dest_uri] = file.abs_src_path
                continue
            self._pages.append(file)
            # --dirty skips an unchanged page, so we must read its metadata ourselves.
            if file.page is not None and file.page.markdown is None and self._dirty:
                file.page.markdown, file.page.meta = get_data(file.content_string)
                with neighbours.tolerating("meta", problems):
                    neighbours.add_inherited_metadata(file.page, config)

    def note_context(self, page: Page, context: Mapping[str, Any]) -> None:
        if "posts" in context:
            self._contexts[id(page)] = {"posts": context["posts"]}

    def latest_entries(self, folder: BuiltFolder) -> Iterator[Entry]:
        """The pages of the language that is being built."""
        return iter(self._page_entries(self._pages[self._latest :], folder))

    def entries(self, folder: BuiltFolder) -> Iterator[Entry]:
        folder.nav_file = self._nav_file
        entries = self._page_entries(self._pages, folder)
        versions = defaultdict(list)
        for file, entry in zip(self._pages, entries, strict=True):
            if translation := neighbours.translation_of(file):
                versions[translation[0]].append((entry, translation[1]))
        for family in versions.values():
            folder.link_translations(family)
        yield from entries
        # A scan finds other plugins' files, but under --dirty it would find stale ones too.
        yield from folder.files(self._static, scan=not self._dirty)

    def _page_entries(self, files: list[File], folder: BuiltFolder) -> list[Entry]:
        entries = [self._page_entry(file, folder) for file in files]
        names = [written_in(file, "template") for file in files]
        folder.add_templates(list(zip(entries, names, strict=True)), self._theme_folders)
        return entries

    def _page_entry(self, file: File, folder: BuiltFolder) -> Entry:
        page, text = file.page, neighbours.file_with_text(file)
        entry = folder.page(
            file.dest_uri,
            _path(file),
            dates=[neighbours.post_date(page, "updated")],
            created=neighbours.post_date(page, "created"),
            source=file.src_uri,
            generated=bool(text.generated_by),
            source_path=None if text.generated_by else text.abs_src_path,
            includes=(
                *self._build.includes.get(id(file), ()),
                *self._edit_paths.get(file.src_uri, ()),
            ),
        )
        if page is None or file.inclusion in (InclusionLevel.EXCLUDED, InclusionLevel.DRAFT):
            by_option = file.inclusion is InclusionLevel.DRAFT
            entry.leave_out(Reason.DRAFT, "draft_docs" if by_option else "not part of the build")
            folder.apply_metadata(entry, self._dates.own_metadata(page) if page else {})
            return entry
        if neighbours.is_untranslated_copy(file):
            entry.leave_out(Reason.COPY)
        entry.title = self._dates.variables.undated_title(page)
        shown = neighbours.shown_posts(page, self._contexts.get(id(page), {}))
        shown += self._tagged.get(id(file), ())
        folder.add_shown(entry, (folder.url + _path(each.file) for each in shown))
        content = partial(self._dates.variables.undated_content, page)
        html = folder.read(entry, content, language=getattr(file, "locale", ""))
        folder.apply_front_matter(entry, self._dates.own_metadata(page), page.markdown or "")
        if self._encrypts and html and neighbours.is_encrypted(html):
            entry.leave_out(Reason.EXCLUDED, "it is encrypted")
        return entry


def _path(file: File) -> str:
    """`file.url` is encoded already."""
    return "" if file.url in (".", "./") else file.url
