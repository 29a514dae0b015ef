"""For a site generator's plugin: check its options, describe its build, and publish."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from sitemapng.config import Config, parse_config
from sitemapng.contracts import Context, source
from sitemapng.dates.git import HeadStart
from sitemapng.dates.watching import SourceWatcher
from sitemapng.model.entry import Entry
from sitemapng.model.failures import system_errors_explained
from sitemapng.model.languages import clean_language
from sitemapng.model.options import Settings, check, read_settings
from sitemapng.model.problems import Problems
from sitemapng.model.reasons import Reason
from sitemapng.model.showing import for_display, printable
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.model.values import clean_changefreq, clean_priority
from sitemapng.pipeline import Pipeline
from sitemapng.plugins import check_instances, configured
from sitemapng.providers.generated import BuiltFolder, subsite_base
from sitemapng.publish.export import Target
from sitemapng.publish.staged import StagedFileSet
from sitemapng.publish.theme import theme_pages, write_theme_list
from sitemapng.sites import check_sources
from sitemapng.storage.run import Run

__all__ = [
    "BuiltFolder",
    "HeadStart",
    "Host",
    "Reason",
    "SourceWatcher",
    "check_sources",
    "check_value",
    "publish",
    "read_options",
    "read_table",
]

_Table = TypeVar("_Table", bound=Settings)
_READERS: dict[str, Callable[..., object]] = {
    "priority": clean_priority,
    "changefreq": clean_changefreq,
    "regex": re.compile,
}


class Host(Struct, frozen=True, kw_only=True):
    """A site generator's finished build."""

    name: str
    folder: Path
    # The site's URL as the generator has it, and the name of that setting.
    url: str | None
    url_setting: str = "the site's URL"
    pages: Callable[[BuiltFolder], Iterable[Entry]]
    language: object = None
    # The folder of each further site that the build made, by its URL.
    subsites: Mapping[str, Path] = {}
    # The subfolders that hold the site's other languages.
    language_folders: Sequence[str] = ()
    # The generator's own sitemap came with a gzipped copy, which people have submitted.
    gzipped_copy: bool = False
    # A development server made the build.
    preview: bool = False
    head_start: HeadStart | None = None
    # Takes a line for each page that is left out.
    explain: Callable[[str], object] | None = None

    def entries(self, context: Context) -> Iterable[Entry]:
        return self.pages(BuiltFolder(context, self.folder, self.url))


def read_options(options: object, folder: str | Path) -> Config:
    """Check the user's options, and those of each provider, transform and writer in them."""
    config = parse_config(options, folder)
    check_instances(config)
    return config


def read_table(table: object, kind: type[_Table], name: str) -> _Table:
    """Check a setting of the plugin's own, with the same messages as for the options."""
    return read_settings(table, kind, Path(), name)


def check_value(
    option: str, kind: Literal["priority", "changefreq", "regex"], value: object
) -> None:
    """For the `__post_init__` of such a setting."""
    check(option, _READERS[kind], value)


def publish(config: Config, host: Host, problems: Problems) -> None:
    """Write the sitemaps of a finished build, and add the line that sums them up."""
    try:
        _publish(_for_preview(config) if host.preview else config, host, problems)
    finally:
        if host.head_start:
            host.head_start.close()


def _pipeline_for(config: Config, host: Host, problems: Problems) -> Pipeline | None:
    """Without a base URL there is none."""
    if (base := _base(config.base_url or host.url, host.url_setting, problems)) is None:
        return None
    config = config.replace(
        base_url=base.url,
        output=config.output or host.folder,
        default_language=config.default_language or _language(host.language),
        writers=_writers(config, host, base),
    )
    target = Target(root=host.folder, gzipped_copy=host.gzipped_copy, may_be_empty=True)
    return Pipeline(
        config,
        sources=[source(host.name, host, "reading the pages"), *configured(config, "providers")],
        target=target,
        head_start=host.head_start,
        problems=problems,
    )


def _publish(config: Config, host: Host, problems: Problems) -> None:
    if (pipeline := _pipeline_for(config, host, problems)) is None:
        return
    with pipeline.turn(), pipeline.collect() as run:
        result = pipeline.export(run)
        _write_language_lists(run, host, problems)
        if host.explain:
            for entry in run.left_out_entries():
                host.explain(
                    printable(f"{entry.origin}: {entry.url} is left out ({entry.explain()})")
                )
    if run.listed:
        problems.info("summary", f"{result.summary}: {', '.join(result.sitemaps) or 'done'}")
    elif any(reason.hides_site for reason in run.left_out):
        problems.info(
            "summary",
            "no URL is listed, because the whole site is hidden from search engines: "
            f"{result.summary}",
        )
    else:
        problems.warn("no-urls", f"there is no URL to list: {result.summary}")


def _write_language_lists(run: Run, host: Host, problems: Problems) -> None:
    """The theme's language switcher asks each language's folder for a sitemap.xml."""
    themed = theme_pages(run, run.base) if host.language_folders else []
    for name in host.language_folders:
        if pages := [entry for entry in themed if entry.url.startswith(f"{run.base.url}{name}/")]:
            with system_errors_explained(), StagedFileSet(host.folder / name) as files:
                write_theme_list(pages, files, problems)
                files.commit()


def _base(url: str | None, setting: str, problems: Problems) -> BaseUrl | None:
    """Without a usable base URL, the build goes on and writes no sitemap."""
    if not url:
        problems.warn("no-base-url", f"{setting} is not set, so no sitemap is written")
        return None
    try:
        return BaseUrl(url)
    except UrlError as error:
        message = f"{setting} is '{for_display(url)}', so no sitemap is written: {error}"
        problems.warn("no-base-url", message)
        return None


def _language(name: object) -> str | None:
    with suppress(ValueError):
        return clean_language(name)
    return None


def _writers(config: Config, host: Host, base: BaseUrl) -> dict[str, dict[str, object]]:
    """A subsite on a domain of its own gets its own files, from each of the site's writers."""
    bases = {subsite_base(url, host.url, base).url: path for url, path in host.subsites.items()}
    apart = {url: folder for url, folder in bases.items() if base.below(url) is None}
    if not apart:
        return config.writers
    writers = config.writers or {"xml": {"type": "xml"}}
    return writers | {
        f"{name} for {url}": options | {"base_url": url, "output": str(folder)}
        for name, options in writers.items()
        if "base_url" not in options
        for url, folder in apart.items()
    }


def _for_preview(config: Config) -> Config:
    """A development server must save no state, make no request, and write nowhere else."""
    return config.replace(
        base_url=None,
        output=None,
        sitemap_base_url=None,
        fetch_history=False,
        require_dates=False,
        ledger=None,
        publish_ledger=False,
        report=None,
        providers={},
        transforms={
            name: own for name, own in config.transforms.items() if own.get("type") == "rules"
        },
        writers={
            name: own
            for name, own in config.writers.items()
            if not (own.get("output") or own.get("base_url") or own.get("sections"))
        },
    )
