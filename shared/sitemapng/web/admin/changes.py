"""Which URLs a writer's published file would gain, lose or change."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sitemapng import audit
from sitemapng.config import WriterOptions
from sitemapng.contracts import Instance, Progress, Writer
from sitemapng.model.problems import SitemapError
from sitemapng.pipeline import Pipeline
from sitemapng.publish.ownership import family
from sitemapng.publish.staged import StagedFileSet
from sitemapng.sitemaps.discovery import open_source
from sitemapng.sitemaps.own_files import format_of, parts_of_index, urls_in
from sitemapng.sitemaps.walk import Visit, Walk
from sitemapng.storage.run import Run

_EXAMPLES = 100
UrlLists = dict[str, list[str]]


def changes_of(
    pipeline: Pipeline, writer: Instance[Writer, WriterOptions], entries: Run, progress: Progress
) -> tuple[Path, dict[str, Any]] | None:
    """The writer's published file and how it would differ, unless we cannot read its format."""
    output = pipeline.sites.of_writer(writer.common).output
    assert output is not None
    filename = str(getattr(writer.plugin, "filename", ""))
    with TemporaryDirectory() as scratch:
        new, nothing = Path(scratch, "new"), Path(scratch, "nothing")
        nothing.mkdir()
        with StagedFileSet(new) as files:
            sitemap = pipeline.write(writer, entries, files)
            files.commit()
        if not (sitemap or (filename and format_of(new / filename, filename))):
            return None
        progress("compare", 0)
        old = _published(output, filename, sitemap or filename)
        try:
            if sitemap:
                lists = _between_sitemaps(old if old.exists() else nothing, new / sitemap)
            else:
                lists = _between_lists(old, new / filename)
        except SitemapError as error:
            return old, {"error": str(error)}
    return old, {"is_new": not old.exists()} | {
        kind: {"count": len(urls), "examples": urls[:_EXAMPLES]} for kind, urls in lists.items()
    }


def _published(folder: Path, filename: str, new_name: str) -> Path:
    """The file that leads to all URLs. Beside an index, sitemap.xml may hold only a theme's."""
    names = family(filename) if new_name in family(filename) else [new_name]
    indexes = [name for name in names if parts_of_index(folder / name, name)]
    if indexes:
        return folder / indexes[-1]
    return folder / (names[0] if (folder / names[0]).exists() else new_name)


def _between_lists(old: Path, new: Path) -> UrlLists:
    before, after = set(urls_in(old)), set(urls_in(new))
    return {"added": sorted(after - before), "removed": sorted(before - after)}


def _between_sitemaps(old: Path, new: Path) -> UrlLists:
    found = audit.diff(old, new)
    retuned = _hints_changed(old, new) if old.is_file() else set()
    changed = sorted(retuned.difference(found.added, found.removed).union(found.changed))
    return {"added": found.added, "removed": found.removed, "changed": changed}


def _hints_changed(old: Path, new: Path) -> set[str]:
    """The URLs whose priority or changefreq differs. `diff` ignores both, as crawlers do."""
    return {url for url, _ in _tunings(old) ^ _tunings(new)}


def _tunings(sitemap: Path) -> set[tuple[str, tuple[str | None, ...]]]:
    visits = (step for step in Walk(open_source(sitemap)) if isinstance(step, Visit))
    return {
        (node.value("loc") or "", values)
        for visit in visits
        for node in visit.entries
        if any(values := (node.value("priority"), node.value("changefreq")))
    }
