"""Run the pipeline on a generator's build."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sitemapng.config import Config, Instances, WriterOptions
from sitemapng.contracts import Context, provider_instance
from sitemapng.dates.memory import DateMemory
from sitemapng.model.display import for_display, printable
from sitemapng.model.entry import Entry
from sitemapng.model.languages import clean_language
from sitemapng.model.paths import with_slashes
from sitemapng.model.problems import Problems
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.pipeline import Pipeline
from sitemapng.plugins import configured
from sitemapng.providers.built_folder import BuiltFolder, KnownArticles, subsite_base
from sitemapng.publish.export import Target
from sitemapng.publish.guards import is_empty_by_accident
from sitemapng.publish.staged import StagedFileSet
from sitemapng.publish.theme import theme_pages, write_theme_list
from sitemapng.storage.run import Run


class Host(Struct, frozen=True, kw_only=True):
    """A site generator's finished build."""

    name: str
    folder: str | Path
    # The site's URL as the generator has it, and the name of that setting.
    url: str | None
    url_setting: str = "the site's URL"
    pages: Callable[[BuiltFolder], Iterable[Entry]]
    language: object = None
    # The folder of each further site that the build made, by its URL.
    subsites: Mapping[str, str | Path] = {}
    # The subfolders that hold the site's other languages.
    language_folders: Sequence[str] = ()
    # The generator's own sitemap came with a gzipped copy, which people have submitted.
    gzipped_copy: bool = False
    # Called with a log line for each page that is left out.
    explain: Callable[[str], object] | None = None


class HostPages(Struct, frozen=True):
    """Adapts a host to the provider protocol."""

    host: Host
    articles: KnownArticles
    is_built: bool

    def entries(self, context: Context) -> Iterable[Entry]:
        host, known = self.host, self.articles
        return host.pages(
            BuiltFolder(context, host.folder, host.url, is_built=self.is_built, known=known)
        )


def pipeline_for(
    config: Config, pages: HostPages, memory: DateMemory, problems: Problems
) -> Pipeline | None:
    """None if there is no base URL. Until its pages are built, the host is the only provider."""
    host, folder = pages.host, Path(pages.host.folder).absolute()
    if (base := _base(config.base_url or host.url, host.url_setting, problems)) is None:
        return None
    config = config.replace(
        base_url=base.url,
        output=config.output or folder,
        default_language=config.default_language or _language(host.language),
        writers=_writers(config, host, base),
    )
    others = configured(config, "providers") if pages.is_built else ()
    return Pipeline(
        config,
        sources=[provider_instance(host.name, pages, "reading the pages"), *others],
        target=Target(root=folder, gzipped_copy=host.gzipped_copy, may_be_empty=True),
        memory=memory,
        problems=problems,
    )


def publish(pipeline: Pipeline, host: Host, problems: Problems) -> None:
    """Write the sitemaps of a finished build, and add a summary to `problems`."""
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
    elif run.left_out and not is_empty_by_accident(run):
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
    for name in map(with_slashes, host.language_folders):
        if pages := [entry for entry in themed if entry.url.startswith(f"{run.base.url}{name}/")]:
            with system_errors_explained(), StagedFileSet(Path(host.folder, name)) as files:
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


def _writers(config: Config, host: Host, base: BaseUrl) -> Instances:
    """A subsite on a domain of its own gets its own files, from each of the site's writers."""
    bases = {subsite_base(url, host.url, base).url: path for url, path in host.subsites.items()}
    apart = {url: folder for url, folder in bases.items() if base.below(url) is None}
    if not apart:
        return config.writers
    writers = config.writers or {"xml": {"type": "xml"}}
    return writers | {
        f"{each.name} for {url}": writers[each.name]
        | {"base_url": url, "output": Path(path).absolute()}
        for each in configured(config, "writers")
        if each.common.base_url is None
        for url, path in apart.items()
    }


def for_preview(config: Config) -> Config:
    """A development server must save no state, make no request, and write nowhere else."""
    rules = [each.name for each in configured(config, "transforms") if each.type == "rules"]
    plain = [each.name for each in configured(config, "writers") if each.common == WriterOptions()]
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
        transforms={name: config.transforms[name] for name in rules},
        writers={name: own for name, own in config.writers.items() if name in plain},
    )
