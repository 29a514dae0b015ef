"""Run, preview and export, as the worker does them."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sitemapng import audit
from sitemapng.config import Config
from sitemapng.contracts import Progress
from sitemapng.model.options import percent
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.pipeline import Pipeline
from sitemapng.publish.export import Export
from sitemapng.storage.run import Run
from sitemapng.storage.store import open_store, read_facts
from sitemapng.stored_runs import (
    can_replay,
    export_stored,
    is_current,
    newer_files,
    run_and_store,
    stored_run,
)
from sitemapng.web.admin.changes import changes_of
from sitemapng.zensical.implied import implied_project, with_site_of

Result = dict[str, Any]
Task = Callable[[Config, Problems, Progress], Result]


def run(config: Config, problems: Problems, progress: Progress) -> Result:
    config = with_site_of(config, project := implied_project(config))
    with run_and_store(Pipeline(config, problems=problems, progress=progress), project=project):
        return {}


def preview(config: Config, problems: Problems, progress: Progress) -> Result:
    """Bring the stored entries up to the config, and say what an export would change."""
    config = with_site_of(config, project := implied_project(config))
    pipeline = Pipeline(config, problems=problems, progress=progress)
    with _current_run(pipeline, project, progress) as entries, pipeline.turn():
        planned, exceeds = _plan(config, entries, problems, progress)
        paths = (
            plan.folder / name
            for plan in planned.folders
            for name in (*plan.written, *plan.unchanged, *plan.removed)
        )
        stamps = {str(path): _stamp(path) for path in paths}
        newer = [_shown(path, config) for path in newer_files(pipeline.config, planned)]
        # Its own problems, since the writers have reported theirs already.
        again = Pipeline(config, progress=progress)
        changes = [changes_of(again, writer, entries, progress) for writer in again.plan.writers]
    with open_store(config) as database:
        stored = read_facts(database)["stored"]
    return _files(planned, pipeline.config.report, config) | {
        "stored": stored,
        "stamps": stamps,
        "exceeds": exceeds,
        "newer": newer,
        "changes": [
            {"sitemap": _shown(path, config)} | found for path, found in filter(None, changes)
        ],
    }


def export(
    config: Config,
    problems: Problems,
    progress: Progress,
    *,
    agreed: Result,
    on_published: Callable[[Result], None],
) -> Result:
    """Publish what the preview `agreed` showed, and then check it."""
    config = with_site_of(config, implied_project(config))
    allowed = _unguarded(config) if agreed["exceeds"] else config
    pipeline = Pipeline(allowed, problems=problems, progress=progress)
    progress("load", 0)
    with pipeline.turn():
        if any(_stamp(Path(path)) != stamp for path, stamp in agreed["stamps"].items()):
            raise SitemapError(
                "the published files changed since the preview, so nothing was written. "
                "Preview again."
            )
        published = export_stored(pipeline)
    on_published(result := _files(published, pipeline.config.report, config))
    sites = (pipeline.sites.of_writer(writer.common) for writer in pipeline.plan.writers)
    roots = {site.root: site.base.url for site in sites if site.root}
    checks = [_check(root, base_url, config) for root, base_url in roots.items()]
    return result | {"checks": checks if published.sitemaps else []}


def _plan(
    config: Config, entries: Run, problems: Problems, progress: Progress
) -> tuple[Export, str | None]:
    """What an export would do, and the value of `max_removed` if only that stands in its way."""
    (trial := Problems()).absorb(problems)
    guarded = Pipeline(config, problems=trial, progress=progress)
    try:
        planned = guarded.export(entries, dry_run=True)
    except SitemapError:
        unguarded = Pipeline(_unguarded(config), problems=problems, progress=progress)
        return unguarded.export(entries, dry_run=True), f"{percent(guarded.config.max_removed):g}%"
    problems.absorb(trial.since(problems))
    return planned, None


def _unguarded(config: Config) -> Config:
    return config.replace(max_removed="100%")


def _stamp(path: Path) -> str | None:
    """Changes when the file is written. A dump leaves alone a file that would be the same."""
    try:
        found = path.stat()
    except OSError:
        return None
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns}"


def _current_run(pipeline: Pipeline, project: Path | None, progress: Progress) -> Run:
    if is_current(pipeline.config):
        progress("load", 0)
        # It refuses once the ledger has moved on, which settling again cures.
        with suppress(SitemapError):
            return stored_run(pipeline)
    return run_and_store(pipeline, replay=can_replay(pipeline.config), project=project)


def _check(folder: Path, base_url: str, config: Config) -> Result:
    """The files are published by now, so a check that fails is no failed export."""
    name = {"folder": _shown(folder, config)}
    try:
        report = audit.check(folder, base_url)
    except SitemapError as error:
        return name | {"error": str(error)}
    findings = [
        {
            "severity": found.severity,
            "message": found.message,
            "url": found.url,
            "file": os.path.basename(found.file),
            "line": found.line,
            "cure": found.cure,
        }
        for found in report.findings
    ]
    counts = ("files", "urls", "errors", "warnings", "notes")
    return name | {count: getattr(report, count) for count in counts} | {"findings": findings}


def _files(export: Export, report_path: Path | None, config: Config) -> Result:
    folders = [
        {
            "folder": _shown(plan.folder, config),
            "written": plan.written,
            "unchanged": plan.unchanged,
            "removed": plan.removed,
        }
        for plan in export.folders
    ]
    report = report_path and {
        "path": _shown(report_path, config),
        "changed": export.report_changed,
    }
    return {
        "summary": export.summary,
        "folders": folders,
        "sitemaps": export.sitemaps,
        "report": report,
    }


def _shown(path: Path, config: Config) -> str:
    path, folder = path.resolve(), config.folder.resolve()
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
