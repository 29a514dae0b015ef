"""Settle what a run does, once and before it starts."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sitemapng.config import Config, WriterOptions
from sitemapng.contracts import (
    Instance,
    Project,
    ProjectFinder,
    ProviderInstance,
    Transform,
    Writer,
    scanned_folders,
)
from sitemapng.model.options import Settings
from sitemapng.model.problems import Problems
from sitemapng.plugins import configured
from sitemapng.sites import Sites, Target


class Plan(Struct, frozen=True):
    """The final options of a run, and its plugins in order."""

    config: Config
    providers: Sequence[ProviderInstance]
    transforms: Sequence[Instance[Transform, Settings]]
    writers: Sequence[Instance[Writer, WriterOptions]]
    target: Target = Target()
    # The generator's project whose options `config` holds, if a provider has found one.
    project: Project | None = None

    @classmethod
    def of(cls, config: Config, providers: Sequence[ProviderInstance] | None = None) -> "Plan":
        """Of a config as it is. `providers` replace its own."""
        providers = configured(config, "providers") if providers is None else providers
        return cls(
            config, providers, configured(config, "transforms"), configured(config, "writers")
        )

    def sites(self) -> Sites:
        writers = [each.common for each in self.writers]
        return Sites(self.config, writers, self.target.root, scanned_folders(self.providers))

    def inputs(self) -> set[Path]:
        """The files that the run reads, and so must never write."""
        readers = (*self.providers, *self.transforms)
        return {path for each in readers for path in each.files(self.config.folder)}

    @property
    def needs_content(self) -> bool:
        """Whether anything can use a page's hash or images, which cost a full parse."""
        later = (each.plugin for each in (*self.transforms, *self.writers))
        is_asked = any(getattr(plugin, "reads_content", True) for plugin in later)
        return self.config.has_ledger or self.config.images or is_asked


def plan_for(config: Config, providers: Sequence[ProviderInstance] | None = None) -> Plan:
    """With the options of the project that builds the site, if a provider finds one."""
    config, project = with_project(config)
    plan = Plan.of(config, providers)
    return replace(plan, target=project.target(config), project=project) if project else plan


def plan_for_dump(config: Config, problems: Problems) -> Plan:
    """A project without an address gets no sitemap, but its pages can still show their dates."""
    merged, project = with_project(config)
    if project and merged.shown and not merged.base_url:
        return replace(plan_for(project.without_address(config, problems)), writers=())
    return plan_for(config)


def with_project(config: Config) -> tuple[Config, Project | None]:
    """The first provider without a section counts. Any other's project is a part of the site."""
    for provider in configured(config, "providers"):
        finder = provider.plugin if provider.common.section is None else None
        if isinstance(finder, ProjectFinder) and (project := finder.find_project()):
            return project.merged_with(config, provider.name), project
    return config, None
