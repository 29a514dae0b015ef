"""Run the pipeline on a generator's build."""

from pathlib import Path

from sitemapng.hosts.host import Host
from sitemapng.model.display import printable
from sitemapng.model.paths import with_slashes
from sitemapng.model.problems import Problems
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.pipeline import Pipeline
from sitemapng.publish.guards import is_empty_by_accident
from sitemapng.publish.staged import StagedFileSet
from sitemapng.publish.theme import theme_pages, write_theme_list
from sitemapng.storage.run import Run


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
