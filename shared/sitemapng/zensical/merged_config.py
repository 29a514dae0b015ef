"""What a Zensical project adds to a config whose provider reads its site."""

from typing import Any

from msgspec.structs import replace

from sitemapng.config import Config, Instances, parse_config, unused_name
from sitemapng.contracts import ProviderInstance
from sitemapng.model.options import check
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.plugins import configured
from sitemapng.sites import check_sources
from sitemapng.transforms.rules import RulesTransform
from sitemapng.zensical.project import Project, project_of


def with_project(config: Config) -> tuple[Config, Project | None]:
    """The config with the options of the project that builds its site, and that project.

    That is the first one whose provider has no section. Any other is only a part of the site.
    """
    for source in configured(config, "providers"):
        is_whole_site = source.type == "filesystem" and source.common.section is None
        if is_whole_site and (project := project_of(source.plugin)):
            return _merged(config, source, project), project
    return config, None


def _merged(config: Config, source: ProviderInstance, project: Project) -> Config:
    """What the user wrote in `config` wins, but the project's `exclude` and rules stay."""
    theirs = project.options
    options: dict[str, Any] = {
        "base_url": project.url,
        "output": project.site,
        "default_language": project.language,
        **theirs.written,
    }
    for name, value in config.written.items():
        is_table = value and isinstance(value, dict)
        options[name] = options.get(name, {}) | value if is_table else value
    options["exclude"] = _lines(theirs.exclude) + _lines(config.exclude)
    options["transforms"] = _transforms(config, theirs)
    options["providers"] = _providers(config, source.name, project)
    options["state_dir"] = config.state_dir
    try:
        check("site_url", BaseUrl, options["base_url"])
    except SitemapError as error:
        raise SitemapError(f"{project.path}: {error}") from None
    # The paths in an instance's options are not resolved yet.
    has_instances = len(config.providers) > 1 or config.transforms or config.writers
    merged = parse_config(options, config.folder if has_instances else project.folder)
    check_sources(merged, [project.docs, project.site])
    return replace(merged, state_parent=config.folder)


def _providers(config: Config, name: str, project: Project) -> Instances:
    """The project's pages come first, so they win where providers disagree."""
    own = dict(config.providers)
    pages = own.pop(name) | {"path": project.site, "project": project.path}
    others = project.options.providers | own
    return {unused_name(name, others): pages} | others


def _transforms(config: Config, theirs: Config) -> Instances:
    """A transform of the same name must not replace the rules that keep pages out."""
    kept: Instances = {}
    for transform in configured(theirs, "transforms"):
        taken = [*config.transforms, *kept] if isinstance(transform.plugin, RulesTransform) else []
        kept[unused_name(transform.name, taken)] = theirs.transforms[transform.name]
    return kept | config.transforms


def _lines(patterns: list[str] | str) -> list[str]:
    return patterns.splitlines() if isinstance(patterns, str) else patterns
