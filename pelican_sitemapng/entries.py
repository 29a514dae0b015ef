"""The files that Pelican wrote, as entries."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pelican.contents import Article

from pelican_sitemapng.settings import LegacySettings
from pelican_sitemapng.stated_dates import local_dates, stated_date
from pelican_sitemapng.written import PAGE_SUFFIXES, Written, describe
from sitemapng import Entry
from sitemapng.hosts import Build, BuiltFolder, Reason

_EXTERNAL = re.compile(r"(https?:)?//", re.I)
_ENDING = re.compile(r"(/index\.html|\.html|/)$")
_TAG = re.compile(r"<[^>]*>")


class Subsite:
    """What one Pelican object wrote. The files of earlier builds stay in its folder."""

    def __init__(self, pelican: Any, *, watch_html: bool) -> None:
        self.pelican = pelican
        self._settings: Mapping[str, Any] = pelican.settings
        self.siteurl: str = pelican.settings["SITEURL"].rstrip("/")
        self.language: str = pelican.settings["DEFAULT_LANG"]
        self.folder = os.path.abspath(pelican.output_path)
        overrides = pelican.settings["THEME_TEMPLATES_OVERRIDES"]
        self.template_folders = [*overrides, os.path.join(pelican.theme, "templates")]
        self.written: dict[str, Written] = {}
        self.static: Mapping[str, Any] = {}
        self.old_html = self.html_files() if watch_html else None

    def note(self, path: str, context: Mapping[str, Any]) -> None:
        file = path.replace(os.sep, "/").removeprefix(self.folder.replace(os.sep, "/") + "/")
        self.static = context.get("static_content", self.static)
        # A path that a page overrides fires twice, and the page wins in either order.
        earlier = self.written.get(file)
        if earlier is None or not hasattr(earlier.content, "override_save_as"):
            self.written[file] = describe(file, context, self._settings)

    def expect(self, contents: list[Any]) -> None:
        """For the articles and pages that are not written yet."""
        for content in contents:
            # A content remembers its first rendering, which must stay Pelican's own.
            self.written[content.save_as] = Written(
                [content.url], copy(content), source_path=content.source_path
            )

    def html_files(self) -> dict[str, tuple[int, int]]:
        """When each HTML file in the output last changed, except for the theme's own."""
        theme = self._settings["THEME_STATIC_DIR"].strip("/") + "/"
        found = {}
        for path in Path(self.folder).rglob("*"):
            if path.suffix.lower() in PAGE_SUFFIXES and path.is_file():
                file = path.relative_to(self.folder).as_posix()
                if not file.startswith(theme) and "/." not in f"/{file}":
                    # A copy can keep its mtime, and on Windows the ctime is that of creation.
                    found[file] = (path.stat().st_mtime_ns, path.stat().st_ctime_ns)
        return found

    @cached_property
    def other_files(self) -> dict[str, str | None]:
        """The source of each file that is no page.

        Ask only after the build, or `{attach}` cannot move a static file.
        """
        written = {
            file: each.source_path for file, each in self.written.items() if not each.is_page
        }
        return written | {file.save_as: file.source_path for file in self.static.values() if file}


class PelicanSite:
    """A finished build, with its subsites."""

    def __init__(self, subsites: list[Subsite], legacy: LegacySettings, build: Build) -> None:
        self._main = subsites[0]
        self._subsites = subsites
        self._legacy = legacy
        self._build = build

    def has_own_sitemap(self) -> bool:
        return "sitemap.xml" in self._main.other_files

    def entries(self, main: BuiltFolder) -> Iterator[Entry]:
        folders = [(each, main.subsite(each.siteurl, Path(each.folder))) for each in self._subsites]
        pages = [
            (written, self._page_entry(subsite, folder, file, written))
            for subsite, folder in folders
            for file, written in subsite.written.items()
            if written.is_page
        ]
        urls = {id(written.content): entry.url for written, entry in pages}
        versions = defaultdict(list)
        for written, entry in pages:
            main.add_shown(entry, filter(None, map(urls.get, map(id, written.shows))))
            if (content := written.content) is not None:
                # A subsite knows a translation's source, but not its true URL.
                family = min(str(each.source_path) for each in (content, *content.translations))
                versions[family if content.source_path else entry.url].append((entry, content.lang))
        named = [(entry, _template_of(written.content)) for written, entry in pages]
        main.add_templates(named, self._main.template_folders)
        for found in versions.values():
            main.link_translations(found)
        yield from (entry for _, entry in pages)
        for subsite, folder in folders:
            yield from folder.files(self._unannounced(subsite) | subsite.other_files)
        if main.config.providers:
            yield from _file_addresses(folders, [entry for _, entry in pages])

    def _unannounced(self, subsite: Subsite) -> dict[str, str | None]:
        """The HTML that other plugins wrote in this build, without a signal."""
        if subsite.old_html is None:
            return {}
        below = subsite.folder + os.sep
        nested = [each.folder for each in self._subsites if each.folder.startswith(below)]
        return {
            file: None
            for file, changed in subsite.html_files().items()
            if changed != subsite.old_html.get(file)
            and not any(Path(below, file).is_relative_to(folder) for folder in nested)
        }

    def _page_entry(
        self, subsite: Subsite, folder: BuiltFolder, file: str, written: Written
    ) -> Entry:
        content = written.content
        path = folder.path_to(file, written.urls)
        entry = folder.page(
            file,
            _chosen_path(written, subsite) if path is None else path,
            dates=[stated_date(content, "modified")],
            created=stated_date(content, "date"),
            title=written.title,
            source_path=written.source_path,
            includes=self._build.includes.get(written.source_path, ()),
        )
        below = unquote(entry.url.removeprefix(folder.url))
        if content is None:
            self._legacy.apply(entry, "indexes", below, re.sub(r"(^|/)index\.html$", r"\1", file))
            # Of a page that is only a template, that is the author's text. The rest is the theme.
            template = written.source_path
            folder.read(entry, partial(_text_of, template) if template else None)
            return entry
        self._legacy.apply(entry, "articles" if isinstance(content, Article) else "pages", below)
        if path is None and _EXTERNAL.match(content.url.removeprefix(subsite.siteurl + "/")):
            entry.leave_out(Reason.OUTSIDE, f"its URL is {content.url}")
        if self._is_copy(content, subsite):
            entry.leave_out(Reason.COPY)
        _describe_content(entry, content, folder)
        return entry

    def _is_copy(self, content: Any, subsite: Subsite) -> bool:
        """Each subsite can publish an untranslated article. Its language's own site lists it."""
        homes = (each for each in self._subsites if each.language == content.lang)
        return next(homes, self._main) is not subsite


def _template_of(content: Any) -> str | None:
    name = content and content.metadata.get("template")
    return f"{name}.html" if name else None


def _chosen_path(written: Written, subsite: Subsite) -> str | None:
    if not written.url_is_chosen:
        return None
    url = written.urls[0].removeprefix(subsite.siteurl + "/")
    return None if _EXTERNAL.match(url) or "#" in url else url.lstrip("/")


def _file_addresses(
    folders: list[tuple[Subsite, BuiltFolder]], entries: list[Entry]
) -> Iterator[Entry]:
    """Where a page's URL is not its file's, a scan must not list the file as a second page."""
    # The engine merges the spellings of one page, such as `a.html` and `a/`.
    taken = {_ENDING.sub("", entry.url) for entry in entries}
    for subsite, folder in folders:
        for file, written in subsite.written.items():
            if written.url_is_chosen and folder.path_to(file, written.urls) is None:
                entry = folder.page(file)
                entry.leave_out(Reason.EXCLUDED, f"your settings give it the URL {written.urls[0]}")
                if _ENDING.sub("", entry.url) not in taken:
                    yield entry


def _describe_content(entry: Entry, content: Any, folder: BuiltFolder) -> None:
    metadata = content.metadata
    if content.source_path:
        sources = os.path.abspath(content.settings["PATH"])
        entry.source = content.source_path.removeprefix(sources + os.sep).replace(os.sep, "/")
    entry.title = title = html.unescape(_TAG.sub("", str(getattr(content, "title", ""))))
    if content.status not in ("published", "hidden"):
        entry.leave_out(Reason.DRAFT, f"its status is {content.status}")
    # People hide their home page only to keep it out of the menu.
    hidden = content.status == "hidden" and entry.filename != "index.html"
    if isinstance(lines := metadata.get("sitemap"), list):
        # Markdown's reader splits a value that runs over several lines.
        metadata = metadata | {"sitemap": " ".join(map(str, lines))}
    metadata = metadata | local_dates(content)
    # pelican-seo's metadata. Its robots.txt rules lack the leading slash, so they match nothing.
    by_kind = entry.changefreq, entry.priority
    entry.changefreq = entry.priority = None
    source = _text_of(content.source_path) or ""
    folder.apply_front_matter(entry, metadata, source, hidden=hidden, disallow=Reason.ROBOTS)
    if entry.reason is None:
        entry.changefreq = entry.changefreq or metadata.get("changefreq", by_kind[0])
        if entry.priority is None:
            entry.priority = metadata.get("priority", by_kind[1])
    if (canonical := metadata.get("external_canonical")) and canonical != entry.url:
        entry.leave_out(Reason.CANONICAL, str(canonical))
    folder.read(entry, lambda: html.escape(title) + (content.get_content(folder.url[:-1]) or ""))


def _text_of(source_path: str | None) -> str | None:
    path = Path(source_path or "")
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else None
