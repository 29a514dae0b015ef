"""Zensical's finished build, as entries."""

import os
from collections.abc import Iterator

from lxml import etree

from sitemapng.dates.history.repository import root_of
from sitemapng.hosts import BuiltFolder, Reason
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.spellings import is_same_page
from sitemapng.pages.content import main_content
from sitemapng.pages.facts import inspect
from sitemapng.pages.html import parse_html
from sitemapng.pages.metadata import apply_metadata
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.tags import theme_reads_sitemap
from sitemapng.zensical import blog
from sitemapng.zensical.api_pages import is_api_page
from sitemapng.zensical.markdown_files import MarkdownFile, read_docs
from sitemapng.zensical.page_dates import without_dates
from sitemapng.zensical.project import Project, names_zensical
from sitemapng.zensical.rendering import Rendering, render


class ZensicalSite:
    """`files` are those of the site's folder, less those of other builds in it."""

    def __init__(self, project: Project, files: set[str], *, uses_git: bool) -> None:
        self._project = project
        self._files = files
        self._uses_git = uses_git
        self._blogs = blog.blogs_of(project)
        self._posts: set[MarkdownFile] = set()
        self._rendering = Rendering()

    def entries(self, folder: BuiltFolder) -> Iterator[Entry]:
        project, config = self._project, folder.config
        for options in project.plugins("literate-nav"):
            folder.nav_file = options.get("nav_file")
        sources, copied = read_docs(project)
        if not sources:
            raise SitemapError(
                f"{project.path}: docs_dir is {project.docs}, which is missing or has no Markdown "
                "files. They are needed to tell which pages are private."
            )
        pages, others = self._pages(sources, copied)
        if config.has_ledger or (self._uses_git and root_of(project.docs)):
            own = {f: page for f, page in pages.items() if f in self._files and page.is_markdown}
            self._rendering = render(project, own, config, folder.problems)
        entries = [self._entry(folder, file, source) for file, source in pages.items()]
        self._leave_out_replaced(folder, sources, pages, entries)
        named = [source.metadata.get("template") for source in pages.values()]
        folder.add_templates(list(zip(entries, named, strict=True)), project.theme_folders)
        if entries and not any(entry.themed for entry in entries):
            message = (
                "no page has the script `__config` of Zensical's theme, so sitemap.xml is not "
                "kept as the flat list that instant navigation needs. If you use that theme, "
                "upgrade sitemapng."
            )
            folder.problems.warn("neighbour-changed", message, str(project.site))
        for entry in entries:
            # Where another build has taken its folder, a page can only be kept out.
            if entry.filename in self._files or (entry.reason and entry.reason.is_private):
                yield entry
        for file, html in others.items():
            yield self._entry_without_source(folder, file, html, pages)
        yield from folder.files({file: copied.get(file) for file in sorted(self._files)})

    def _leave_out_replaced(
        self,
        folder: BuiltFolder,
        sources: list[MarkdownFile],
        pages: dict[str, MarkdownFile],
        entries: list[Entry],
    ) -> None:
        """If a private page was renamed after the build, another may have taken its old name."""
        built = max((os.path.getmtime(self._project.site / file) for file in pages), default=0)
        touched = {source for source in sources if os.stat(source.path).st_ctime > built}
        # All are touched where the sources were copied after the site.
        if len(touched) == len(sources) or not any(map(_is_private, touched - set(pages.values()))):
            return
        message = (
            "this page is left out, because its source may have taken the place of a private one "
            "after the build. Build the site again."
        )
        for source, entry in zip(pages.values(), entries, strict=True):
            if source in touched and entry.reason is None:
                folder.problems.warn("no-source", message, entry.filename)
                entry.leave_out(Reason.DRAFT, "its metadata is not known")

    def _entry_without_source(
        self, folder: BuiltFolder, file: str, html: bytes, pages: dict[str, MarkdownFile]
    ) -> Entry:
        """Unless a plugin made it, its source is gone or unknown, and may have been private."""
        entry = self._entry(folder, file, None)
        if owner := next((each for each in self._blogs if each.has_view(file, html)), None):
            if first_page := pages.get(owner.first_page_of(file)):
                folder.apply_metadata(entry, first_page.metadata, draft=Reason.DRAFT)
        elif not is_api_page(self._project, file, html):
            if blog.is_post(html) and self._posts - set(pages.values()):
                cause = "it cannot be matched to its blog post. Give the post a `slug`."
            else:
                cause = "it has no source, and may have been private. Build the site again."
            if entry.reason is None:
                folder.problems.warn("no-source", f"this page is left out, because {cause}", file)
            entry.leave_out(Reason.DRAFT, "its metadata is not known")
        return entry

    def _pages(
        self, sources: list[MarkdownFile], copied: dict[str, str | None]
    ) -> tuple[dict[str, MarkdownFile], dict[str, bytes]]:
        """The built pages that have a source, and the HTML of those that were generated."""
        project, blogs = self._project, self._blogs
        pages: dict[str, MarkdownFile] = {}
        # The last one wins: `index.md` over `README.md`, and Markdown over a notebook.
        for source in sorted(sources, key=lambda source: source.is_markdown):
            if not any(each.has_post(source) for each in blogs):
                file = source.built_file(directory_urls=project.has_directory_urls)
                pages |= {file: source} if (project.site / file).is_file() else {}
        unclaimed = sorted(filter(is_html, self._files.difference(pages, copied, ["404.html"])))
        read = ((file, (project.site / file).read_bytes()) for file in unclaimed)
        others = {f: html for f, html in read if theme_reads_sitemap(html) or names_zensical(html)}
        for each in blogs:
            posts = [post for post in sources if each.has_post(post) and each.is_built(post)]
            self._posts.update(posts)
            pages |= each.match(posts, others)
            others = {file: html for file, html in others.items() if file not in pages}
        return pages, others

    def _entry(self, folder: BuiltFolder, file: str, source: MarkdownFile | None) -> Entry:
        post = source if source in self._posts else None
        entry = folder.page(
            file,
            dates=[post and blog.post_date(post, "updated")],
            created=post and blog.post_date(post, "created"),
            generated=source is None,
            source=source.name if source else None,
            source_path=source.path if source else None,
            includes=self._rendering.includes.get(file, ()),
        )
        if source is not None:
            entry.title = self._project.nav_titles.get(source.name) or source.title
        html = folder.read(entry, lambda: self._article(file, source)) or b""
        facts = inspect(html, entry.url, utf8=True)
        entry.title = entry.title or facts.title
        folder.add_shown(entry, blog.shown_urls(html, entry.url))
        # The theme compares URLs letter by letter, and Zensical has its own way to encode them.
        own_base = (self._project.url or "").rstrip("/") + "/"
        spelled = folder.url + (facts.canonical or "").removeprefix(own_base)
        if facts.canonical and is_same_page(spelled, entry.url):
            entry.url = spelled
        if source is not None:
            folder.apply_front_matter(entry, source.metadata, source.markdown)
        return entry

    def _article(self, file: str, source: MarkdownFile | None) -> str | None:
        html = without_dates((self._project.site / file).read_bytes())
        # A generated list has no text of its own, and changes with the pages that it shows.
        if blog.is_listing(html) and (source is None or "material/tags" in source.markdown):
            return None
        if (article := self._rendering.articles.get(file)) is not None:
            return article
        content = main_content(parse_html(html))
        # The posts that a view shows are not its own text.
        for excerpt in content.iterfind(".//article//article"):
            excerpt.clear()
        return etree.tostring(content, method="html", encoding=str, with_tail=False)


def _is_private(source: MarkdownFile) -> bool:
    apply_metadata(entry := Entry(source.name), source.metadata, Problems(), {})
    return entry.reason is not None
