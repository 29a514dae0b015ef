"""Zensical's finished build, as entries."""

from collections.abc import Iterable, Iterator

from lxml import etree
from msgspec.structs import replace

from sitemapng.contracts import Context
from sitemapng.dates.repository import root_of
from sitemapng.model.entry import Entry
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import is_same_page
from sitemapng.pages import site_files
from sitemapng.pages.content import main_content
from sitemapng.pages.facts import inspect
from sitemapng.pages.html import parse_html
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.tags import theme_reads_sitemap
from sitemapng.plugins import configured
from sitemapng.providers.built_folder import BuiltFolder
from sitemapng.providers.filesystem import FilesystemProvider, FolderOptions
from sitemapng.zensical import blog
from sitemapng.zensical.markdown_files import MarkdownFile, read_docs
from sitemapng.zensical.project import Project, is_built, names_zensical, project_of
from sitemapng.zensical.rendering import Rendering, render


def read_folder(
    provider: FilesystemProvider, main: Project | None, context: Context
) -> Iterable[Entry]:
    """The pages of the project that built the provider's folder, or else a plain scan.

    `main` is the project whose options the config holds already.
    """
    if (project := project_of(provider)) is None:
        if is_built(provider.path):
            message = (
                "Zensical built this folder, but its project was not found, so pages with "
                "`sitemap: false` are listed too. Set the provider's 'project' to the project's "
                "config file."
            )
            context.problems.warn("no-project", message, str(provider.path))
        return provider.entries(context)
    if not is_built(project.site):
        raise SitemapError(
            f"{project.site} does not contain a site that Zensical built. Run `zensical build` "
            "first. If you use MkDocs, add sitemapng to `plugins` instead."
        )
    entries = _ZensicalSite(project, provider).entries(context)
    if main and main.path == project.path:
        return entries
    return _with_own_rules(entries, project, context)


def _with_own_rules(
    entries: Iterable[Entry], project: Project, context: Context
) -> Iterator[Entry]:
    """In a larger site, a project's transforms and `exclude` hold for its own pages only."""
    for transform in configured(project.options, "transforms"):
        own = replace(context, name=transform.name, config=project.options)
        entries = transform.plugin.apply(iter(entries), own)
    exclude = Patterns(project.options.exclude)
    for entry in entries:
        if pattern := exclude.match(context.base.below(entry.url) or "", entry.filename):
            entry.leave_out(Reason.EXCLUDED, f"the pattern {pattern} in {project.path.name}")
        yield entry


class _ZensicalSite:
    def __init__(self, project: Project, provider: FilesystemProvider) -> None:
        self._project = project
        self._provider = provider
        self._posts: set[MarkdownFile] = set()
        self._rendering = Rendering()

    def entries(self, context: Context) -> Iterator[Entry]:
        # The site's own rules hold even if the sitemaps go to another folder.
        options = FolderOptions(self._provider, context)
        for entry in self._entries(BuiltFolder(context, self._project.site, self._project.url)):
            options.apply(entry, entry.filename or "")
            yield entry

    def _entries(self, folder: BuiltFolder) -> Iterator[Entry]:
        project, config = self._project, folder.config
        sources, copied = read_docs(project)
        if not sources:
            raise SitemapError(
                f"{project.path}: docs_dir is {project.docs}, which is missing or has no Markdown "
                "files. They are needed to tell which pages are private."
            )
        pages, others = self._pages(sources, copied)
        if config.has_ledger or (self._provider.dates == "git" and root_of(project.docs)):
            self._rendering = render(project, pages, config, folder.problems)
        entries = [self._entry(folder, file, source) for file, source in pages.items()]
        if entries and not any(entry.themed for entry in entries):
            message = (
                "no page has the script `__config` of Zensical's theme, so sitemap.xml is not "
                "kept as the flat list that instant navigation needs. If you use that theme, "
                "upgrade sitemapng."
            )
            folder.problems.warn("neighbour-changed", message, str(project.site))
        yield from entries
        for file, html in others.items():
            entry = self._entry(folder, file, None)
            if blog.is_post(html) and self._posts - set(pages.values()):
                message = (
                    "this page is left out, because it cannot be matched to its blog post. Give "
                    "the post a `slug`."
                )
                folder.problems.warn("unknown-post", message, file)
                entry.leave_out(Reason.DRAFT, "its metadata is not known")
            yield entry
        yield from folder.files(copied, scan=True)

    def _pages(
        self, sources: list[MarkdownFile], copied: dict[str, str | None]
    ) -> tuple[dict[str, MarkdownFile], dict[str, bytes]]:
        """The built pages that have a source, and the HTML of those that were generated."""
        project, blogs = self._project, blog.blogs_of(self._project)
        files = set(filter(is_html, site_files.walk(project.site)))
        pages: dict[str, MarkdownFile] = {}
        # `index.md` comes after `README.md`, and wins.
        for source in sources:
            if not any(each.has_post(source) for each in blogs):
                file = source.built_file(directory_urls=project.has_directory_urls)
                pages |= {file: source} if file in files else {}
        unclaimed = sorted(files - pages.keys() - copied.keys() - {"404.html"})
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
            includes=self._rendering.includes.get(file, ()),
        )
        if source is not None:
            entry.title = self._project.nav_titles.get(source.name) or source.title
        html = folder.read(entry, lambda: self._article(file, source)) or b""
        facts = inspect(html, entry.url, utf8=True)
        entry.title = entry.title or facts.title
        entry.shows = blog.shown_urls(html, entry.url)
        # The theme compares URLs letter by letter, and Zensical has its own way to encode them.
        own_base = (self._project.url or "").rstrip("/") + "/"
        spelled = folder.url + (facts.canonical or "").removeprefix(own_base)
        if facts.canonical and is_same_page(spelled, entry.url):
            entry.url = spelled
        if source is not None:
            entry.source, entry.source_path = source.name, source.path
            folder.apply_front_matter(entry, source.metadata, source.markdown)
        return entry

    def _article(self, file: str, source: MarkdownFile | None) -> str | None:
        html = (self._project.site / file).read_bytes()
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
