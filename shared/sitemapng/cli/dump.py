"""The `dump`, `run` and `export` commands."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from sitemapng.cli.flags import (
    base_url_option,
    check_base_url,
    check_percent,
    config_option,
    exclude_option,
    read_config,
)
from sitemapng.cli.reporting import reporting, say
from sitemapng.config import CONFIG_NAME, Config, Instances, parse_config, unused_name
from sitemapng.contracts import FolderReader
from sitemapng.model.display import for_display, hide_credentials
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError, plural
from sitemapng.pipeline import Pipeline
from sitemapng.planning import plan_for_dump
from sitemapng.plugins import configured
from sitemapng.publish.export import Export
from sitemapng.zensical.implied import implied_project, with_site_of
from sitemapng.zensical.project import Project, config_in, is_config

_SITEMAP_URL = re.compile(
    r"https?://[^/?#]*/[^?#]*(\.xml|sitemap[^/?#]*\.txt)(\.gz)?([?#]|$)", re.I
)


def _not_empty(_: click.Context, __: click.Parameter, value: str | tuple[str, ...] | None) -> Any:
    """An unset shell variable must not come to mean the current folder."""
    if value == "" or (isinstance(value, tuple) and "" in value):
        raise click.BadParameter("it is empty. For the current folder, write '.'")
    return value


_folder_argument = click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(), callback=_not_empty
)
_gzip_option = click.option(
    "--gzip/--no-gzip", default=None, help="Compress the section files with gzip."
)
_sitemap_base_url_option = click.option(
    "--sitemap-base-url",
    metavar="URL",
    callback=check_base_url,
    help="The URL at which the sitemap files are served.  [default: the base URL]",
)
_max_removed_option = click.option(
    "--max-removed",
    metavar="PERCENT",
    callback=check_percent,
    help=(
        "Fail if a sitemap of 100 URLs or more would lose more than this share of them.  "
        "[default: 50%]"
    ),
)
_report_option = click.option(
    "--report",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    callback=lambda context, flag, value: (
        _not_empty(context, flag, value) and Path(value).absolute()
    ),
    help="Write a page that says why each URL is listed or not, and where its date came from.",
)
_from_option = click.option(
    "--from",
    "sources",
    metavar="SOURCE",
    multiple=True,
    callback=_not_empty,
    help=(
        "A folder to scan, a file to read (- is stdin) or a URL to crawl, instead of the "
        "providers in the config. Can be repeated."
    ),
)


@click.command()
@_folder_argument
@config_option
@base_url_option
@_sitemap_base_url_option
@_gzip_option
@_max_removed_option
@_report_option
@_from_option
@exclude_option
@click.option(
    "--unlisted",
    type=click.Choice(["include", "exclude"]),
    help=(
        "Whether to list the pages that a scanned folder's sitemap lacks, if nothing shows why "
        "it lacks them.  [default: stop]"
    ),
)
def dump(
    folder: str | None,
    config_path: Path | None,
    sources: tuple[str, ...],
    exclude: tuple[str, ...],
    unlisted: str | None,
    **overrides: Any,
) -> None:
    """Build the sitemaps and write them to a folder.

    DIR is that folder. The default is the option `output` in the config.
    """
    overrides["output"] = folder and Path(folder).absolute()
    config, project = _find_sources(config_path, sources, overrides)
    if exclude:
        config = config.replace(exclude=[*Patterns(config.exclude).lines, *exclude])
    config = with_site_of(config, project)
    if unlisted:
        config = _with_scan_option(config, unlisted=unlisted)
    with reporting() as (problems, progress):
        plan = plan_for_dump(config, problems)
        result = Pipeline(plan, problems=problems, progress=progress).dump()
    _summarise(result)


@click.command()
@config_option
@base_url_option
@_from_option
def run(config_path: Path | None, sources: tuple[str, ...], **overrides: Any) -> None:
    """Collect the URLs and store them for `export`."""
    from sitemapng.storage.store import store_path
    from sitemapng.storage.unfinished_run import UnfinishedRun
    from sitemapng.stored_runs import note_unfinished, run_and_store

    config, project = _find_sources(config_path, sources, overrides)
    named, started = config.providers if sources else None, datetime.now(UTC)
    config = with_site_of(config, project)
    with reporting() as (problems, progress):
        pipeline = Pipeline(config, problems=problems, progress=progress)
        try:
            collected = run_and_store(pipeline, named=named, must_list=True, project=project)
        except SitemapError as error:
            note_unfinished(config, UnfinishedRun(started, hide_credentials(str(error))))
            raise
        collected.close()
    say(f"{collected.summary()}.\nStored in {_shown(store_path(config))}.")


@click.command()
@_folder_argument
@config_option
@base_url_option
@_sitemap_base_url_option
@_gzip_option
@_max_removed_option
@_report_option
def export(folder: str | None, config_path: Path | None, **overrides: Any) -> None:
    """Write the sitemaps from the entries that `run` stored."""
    from sitemapng.stored_runs import as_stored, export_stored, stored_project

    overrides["output"] = folder and Path(folder).absolute()
    config = _own_config(config_path, overrides)
    config = with_site_of(as_stored(config), stored_project(config))
    with reporting() as (problems, progress):
        result = export_stored(Pipeline(config, problems=problems, progress=progress))
    _summarise(result)


def _own_config(path: Path | None, overrides: dict[str, Any]) -> Config:
    """`--config` can name Zensical's config in place of ours."""
    return parse_config(overrides) if is_config(path) else read_config(path, **overrides)


def _find_sources(
    config_path: Path | None, sources: tuple[str, ...], overrides: dict[str, Any]
) -> tuple[Config, Path | None]:
    """The config with the providers of `--from`, and the Zensical config that the user means."""
    config = _own_config(config_path, overrides)
    project = config_path.absolute() if config_path and is_config(config_path) else None
    if sources:
        site = project and os.path.realpath(Project(project).site)
        others = [source for source in sources if os.path.realpath(source) != site]
        config = config.replace(providers=_providers_for(others))
    project = project or implied_project(config)
    # A project that is not built yet gets a message that says so.
    if not (project or config.providers or (project := config_in(Path.cwd()))):
        raise SitemapError(
            f"there is nothing to list: pass --from SOURCE, or add a provider to {CONFIG_NAME}"
        )
    return config, project


def _with_scan_option(config: Config, **option: str) -> Config:
    providers = dict(config.providers)
    for provider in configured(config, "providers"):
        if isinstance(provider.plugin, FolderReader):
            providers[provider.name] = providers[provider.name] | option
    return config.replace(providers=providers)


def _providers_for(sources: list[str]) -> Instances:
    """Names are masked and shortened, so two sources can look alike."""
    providers: Instances = {}
    for source in dict.fromkeys(sources):
        providers[unused_name(for_display(source), providers)] = _provider_for(source)
    return providers


def _provider_for(source: str) -> dict[str, Any]:
    if source == "-":
        return {"type": "list", "path": source}
    if re.match("https?://", source, re.I):
        if _SITEMAP_URL.match(source):
            return {"type": "sitemap", "source": source}
        return {"type": "crawler", "url": source}
    path = Path(source).absolute()
    if not os.path.exists(path):
        raise SitemapError(f"{for_display(source)}: there is no such file or folder")
    if path.is_dir():
        return {"type": "filesystem", "path": str(path)}
    if path.name.lower().endswith((".xml", ".xml.gz")):
        return {"type": "sitemap", "source": str(path)}
    return {"type": "list", "path": str(path)}


def _summarise(result: Export) -> None:
    say(f"{result.summary}.")
    for folder in result.folders:
        say(
            f"{_shown(folder.folder)}: {plural(len(folder.written), 'file')} written, "
            f"{len(folder.unchanged):,} unchanged, {len(folder.removed):,} removed."
        )
    if result.pages:
        say(f"The dates on {plural(len(result.pages), 'page')} were updated.")
    for url in result.sitemaps:
        say(f"Sitemap: {url}")


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
