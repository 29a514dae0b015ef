"""The project that a command or the admin page works in, though no provider names it."""

from pathlib import Path

from sitemapng.config import Config, unused_name
from sitemapng.contracts import scanned_folders
from sitemapng.planning import with_project
from sitemapng.plugins import configured
from sitemapng.zensical.project import Project, config_in, is_built, project_above


def implied_project(config: Config) -> Path | None:
    """Its config file. Providers add to its pages if the sitemaps go into its folder."""
    if not config.providers:
        project = _project_at_hand(config)
        return project.path if project else None
    for writer in configured(config, "writers"):
        if output := writer.common.output or config.output:
            project = project_above(output) if is_built(output) else None
        else:
            project = _project_at_hand(config)
        if project and not (is_read(project, config) or with_project(config)[1]):
            return project.path
    return None


def with_site_of(config: Config, project: Path | None) -> Config:
    """The config with a provider for the site of a Zensical config."""
    if project is None:
        return config
    site = {"type": "filesystem", "path": Project(project).site, "project": project.absolute()}
    return config.replace(
        providers={unused_name("zensical", config.providers): site} | config.providers
    )


def is_read(project: Project, config: Config) -> bool:
    """Whether one of the config's own providers lists the project's folder."""
    scanned = scanned_folders(configured(config, "providers"))
    return any(map(project.site.resolve().is_relative_to, scanned))


def _project_at_hand(config: Config) -> Project | None:
    """A config alone could be that of MkDocs, so Zensical must have built its site."""
    for path in filter(None, map(config_in, (Path.cwd(), config.folder))):
        if is_built((project := Project(path)).site):
            return project
    return None
