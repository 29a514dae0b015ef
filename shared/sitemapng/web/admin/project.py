"""What the page shows of the Zensical project that it was opened in, and what a config lacks."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from sitemapng.config import parse_config, unused_name
from sitemapng.model.paths import with_slashes
from sitemapng.model.problems import SitemapError
from sitemapng.planning import with_project
from sitemapng.plugins import configured
from sitemapng.web.admin.configfile import Snapshot, TomlTable
from sitemapng.zensical.implied import implied_project, is_read, with_site_of
from sitemapng.zensical.project import Project


def setup_of(snapshot: Snapshot) -> dict[str, Any]:
    """The project that no provider names, and the options that a task would still miss."""
    try:
        config = parse_config(snapshot.table, snapshot.path.parent)
        project = implied_project(config)
        config = with_project(with_site_of(config, project))[0]
        writers = [writer.common for writer in configured(config, "writers")]
    except SitemapError:  # The config's fault is shown, and a task reports the project's.
        return {"project": None, "missing": []}
    present = {
        "base_url": config.base_url or all(writer.base_url for writer in writers),
        "output": config.output or all(writer.output for writer in writers),
        "providers": config.providers,
    }
    return {
        "project": project and _relative(project, snapshot),
        "missing": [option for option, is_present in present.items() if not is_present],
    }


def keeping_project(old: Snapshot, table: TomlTable) -> TomlTable:
    """The new config, with a provider for the project if it would otherwise lose its pages."""
    with suppress(SitemapError):
        project = implied_project(parse_config(old.table, old.path.parent))
        new = parse_config(table, old.path.parent)
        if project and not (implied_project(new) or is_read(Project(project), new)):
            provider = {
                "type": "filesystem",
                "path": _relative(Project(project).site, old),
                "project": _relative(project, old),
            }
            return table | {
                "providers": {unused_name("zensical", new.providers): provider} | table["providers"]
            }
    return table


def _relative(path: Path, snapshot: Snapshot) -> str:
    return with_slashes(os.path.relpath(path, snapshot.path.parent))
