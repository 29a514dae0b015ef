"""The `filesystem` provider: a folder of builds, each read through its project or else scanned."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from sitemapng.contracts import Context
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME, SITEMAP_NAMES
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import encode_path
from sitemapng.model.urls import BaseUrl
from sitemapng.plugins import configured
from sitemapng.providers.built_folder import BuiltFolder
from sitemapng.providers.filesystem import FolderOptions, Scan, ScanOptions
from sitemapng.providers.folder_sitemap import folders_with_sitemaps
from sitemapng.sitemaps.own_files import is_marked
from sitemapng.zensical.host import FoundProject, host_of
from sitemapng.zensical.project import Project, is_built, project_above


class FilesystemProvider(ScanOptions, frozen=True, kw_only=True):
    """The pages in a folder of HTML, such as the output of any site generator."""

    project: Annotated[
        Path | None,
        Meta(
            description=(
                "The config file of the Zensical project that built the folder. Default: the one "
                "above the folder."
            )
        ),
    ] = None

    @property
    def scanned_folder(self) -> Path:
        return self.path

    def find_project(self) -> FoundProject | None:
        project = _project_of(self)
        return FoundProject(project) if project else None

    def entries(self, context: Context) -> Iterator[Entry]:
        return _read_folder(self, context)


def _project_of(provider: FilesystemProvider) -> Project | None:
    if provider.project:
        return Project(provider.project, provider.path)
    return project_above(provider.path) if is_built(provider.path) else None


def _read_folder(provider: FilesystemProvider, context: Context) -> Iterator[Entry]:
    root, top = provider.path, _project_of(provider)
    if top and not is_built(root):
        raise SitemapError(
            f"{root} does not contain a site that Zensical built. Run `zensical build` "
            "first. If you use MkDocs, add sitemapng to `plugins` instead."
        )
    if not top and is_built(root):
        _warn_of_no_project(root, "Set the provider's 'project' to its config file.", context)
    # The site's own rules hold even if the sitemaps go to another folder.
    options = FolderOptions(provider, context)
    files = provider.files()
    own_url = top.url.rstrip("/") + "/" if top and top.url else None
    to_scan: set[str] = set()
    private: set[str | None] = set()
    for folder, site_files in _files_by_site(files, top).items():
        project = _project_of_subsite(provider, folder, context) if folder else top
        if project is None:
            to_scan.update(folder + file for file in site_files)
            continue
        path = encode_path(folder)
        below = replace(context, base=BaseUrl(context.base.url + path))
        if folder:
            below = replace(below, config=context.config.with_checked(files=project.options.files))
        host = host_of(project, site_files, uses_git=provider.dates == "git")
        entries = host.pages(BuiltFolder(below, host.folder, own_url and own_url + path))
        if not (context.project and context.project.path == project.path):
            entries = _with_own_rules(entries, project, below)
        for entry in entries:
            if folder:
                # Its theme reads the subfolder's sitemap.xml, not ours.
                entry.filename, entry.themed = entry.filename and folder + entry.filename, False
            options.apply(entry, entry.filename or "")
            if entry.reason and entry.reason.is_private:
                private.add(entry.filename)
            yield entry
    if to_scan := to_scan - private:
        yield from Scan(provider, context, files, to_scan, own_url).entries()


def _files_by_site(files: list[str], top: Project | None) -> dict[str, set[str]]:
    """The files of each site, by its folder. A subfolder with a sitemap is another site."""
    folders = [
        folder
        for folder in sorted(folders_with_sitemaps(files), reverse=True)
        # A sitemap among the docs was only copied.
        if not (top and any((top.docs / folder / name).is_file() for name in SITEMAP_NAMES))
    ]
    sites = defaultdict[str, set[str]](set, {"": set()})
    for file in files:
        folder = next(filter(file.startswith, folders), "")
        sites[folder].add(file.removeprefix(folder))
    return sites


def _project_of_subsite(
    provider: FilesystemProvider, folder: str, context: Context
) -> Project | None:
    """A sitemap of ours has all that the project knows. Zensical's own lists private pages."""
    site = provider.path / folder
    is_dumped = is_marked(site / SITEMAP_NAME, SITEMAP_NAME)
    if (is_dumped and provider.use_sitemaps) or not is_built(site):
        return None
    project = project_above(site)
    if project is None and not Patterns(context.config.exclude).match(encode_path(folder)):
        _warn_of_no_project(site, "Run `sitemapng dump` for that project first.", context)
    elif project and not is_dumped:
        message = (
            "this is still Zensical's own sitemap, with no dates and any private pages. To "
            f"replace it too, first run `sitemapng dump --config {project.path}`."
        )
        context.problems.info("subsite-not-dumped", message, str(site / SITEMAP_NAME))
    return project


def _warn_of_no_project(site: Path, advice: str, context: Context) -> None:
    message = (
        "Zensical built this folder, but its project was not found, so pages with "
        f"`sitemap: false` are listed too. {advice}"
    )
    context.problems.warn("no-project", message, str(site))


def _with_own_rules(
    entries: Iterable[Entry], project: Project, context: Context
) -> Iterator[Entry]:
    """In a larger site, a project's transforms and `exclude` hold for its own pages only."""
    for transform in configured(project.options, "transforms"):
        of_project = replace(context, name=transform.name, config=project.options)
        entries = transform.plugin.apply(iter(entries), of_project)
    exclude = Patterns(project.options.exclude)
    for entry in entries:
        if pattern := exclude.match(context.base.below(entry.url) or "", entry.filename):
            entry.leave_out(Reason.EXCLUDED, f"the pattern {pattern} in {project.path.name}")
        yield entry
