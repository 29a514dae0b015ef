"""Zensical as a host. It cannot load a plugin, so a provider finds its project after the build."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sitemapng.config import Config, Instances, parse_config, unused_name
from sitemapng.hosts import Host, check_sources
from sitemapng.hosts.host import report_no_url, target_of, with_defaults_of, without_address
from sitemapng.model.options import check
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.plugins import type_name
from sitemapng.sites import Target
from sitemapng.storage.run import Run
from sitemapng.zensical.page_dates import show_dates
from sitemapng.zensical.project import Project
from sitemapng.zensical.site import ZensicalSite


def host_of(project: Project, files: Collection[str] = (), *, uses_git: bool = True) -> Host:
    """`files` are those of the site's folder, less those of other builds in it."""
    return Host(
        name="zensical",
        folder=project.site,
        url=project.url,
        url_setting="site_url",
        is_offline=bool(project.plugins("offline")),
        pages=ZensicalSite(project, set(files), uses_git=uses_git).entries,
        language=project.language,
        # A site that came from MkDocs had one.
        gzipped_copy=True,
    )


class FoundProject:
    """What the project of a provider's folder adds to a run."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.path: Path = project.path
        self.docs: Path = project.docs

    def merged_with(self, config: Config, provider: str) -> Config:
        project = self._project
        merged = _merged(config, provider, project)
        try:
            check("site_url", BaseUrl, base_url := merged.base_url or project.url)
        except SitemapError as error:
            raise SitemapError(f"{project.path}: {error}") from None
        return with_defaults_of(host_of(project), merged, base_url)

    def target(self, merged: Config) -> Target:
        if merged.base_url is None:
            raise SitemapError(
                f"there is no base URL: set site_url in {self.path}, or pass --base-url"
            )
        if merged.output and merged.output.resolve() != self._project.site.resolve():
            return Target()
        return target_of(host_of(self._project), may_be_empty=False)

    def without_address(self, config: Config, problems: Problems) -> Config:
        report_no_url(host_of(self._project), problems)
        return without_address(config)

    def show_dates(self, merged: Config, run: Run, problems: Problems) -> list[str]:
        if self._project.plugins("git-revision-date-localized"):
            message = (
                "show_dates replaces the dates of git-revision-date-localized only below each "
                "page. Remove that plugin, unless a template of yours needs it."
            )
            problems.info("rival", message, str(self.path))
        return show_dates(self._project, merged, run, problems)


def _merged(config: Config, provider: str, project: Project) -> Config:
    """What the user wrote in `config` wins, but the project's `exclude` and rules stay."""
    theirs = project.options
    options: dict[str, Any] = theirs.written
    for name, value in config.written.items():
        is_table = value and isinstance(value, dict)
        options[name] = options.get(name, {}) | value if is_table else value
    options["exclude"] = _lines(theirs.exclude) + _lines(config.exclude)
    options["transforms"] = _transforms(config, theirs)
    options["providers"] = _providers(config, provider, project)
    options["state_dir"] = config.state_dir
    # The paths in an instance's options are not resolved yet.
    has_instances = len(config.providers) > 1 or config.transforms or config.writers
    merged = parse_config(options, config.folder if has_instances else project.folder)
    check_sources(merged, [project.docs, project.site])
    return replace(merged, state_parent=config.folder)


def _providers(config: Config, name: str, project: Project) -> Instances:
    """The project's pages come first, so they win where providers disagree."""
    given = dict(config.providers)
    pages = given.pop(name) | {"path": project.site, "project": project.path}
    others = project.options.providers | given
    return {unused_name(name, others): pages} | others


def _transforms(config: Config, theirs: Config) -> Instances:
    """A transform of the same name must not replace the rules that keep pages out."""
    kept: Instances = {}
    for name, options in theirs.transforms.items():
        taken = [*config.transforms, *kept] if type_name(options) == "rules" else []
        kept[unused_name(name, taken)] = options
    return kept | config.transforms


def _lines(patterns: list[str] | str) -> list[str]:
    return patterns.splitlines() if isinstance(patterns, str) else patterns
