"""Whether the checkout has the sources that mike built a version from."""

import os
from contextlib import suppress
from pathlib import Path

from sitemapng.mike.branch import Branch, checked_out, has_stash_since, time_of_checkout
from sitemapng.mike.deployment import Deployment, Version
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.site_files import walk
from sitemapng.zensical.page_dates import without_dates
from sitemapng.zensical.project import Project


def why_not_built_here(branch: Branch, deployment: Deployment, version: Version) -> str | None:
    """The cause and the fix. Other sources would give false dates, and other private pages."""
    deployed = branch.last_deployment(deployment.prefix, version.version)
    again = f"deploy it again with `mike deploy --allow-empty {version.version}`"
    project = deployment.project
    if deployed.source and not checked_out().startswith(deployed.source):
        return f"mike built the commit {deployed.source}. Check that out, or {again}."
    built = _time_of_build(deployment.root / version.version, project)
    if not (deployed.source or built):
        return f"mike's message names no commit, so check out its sources and {again}."
    # To check out the recorded commit again saves its files anew.
    since = built and max(built, time_of_checkout() if deployed.source else 0)
    if has_stash_since(deployed.seconds) or (since and _time_of_last_edit(project) > since):
        return f"Its sources were changed or stashed after mike built it, so {again}."
    return None


def _time_of_build(folder: Path, project: Project) -> float | None:
    """None unless the project's site still has the same pages."""
    pages = list(filter(is_html, walk(folder)))
    with suppress(OSError):
        if all(_as_built(folder / page) == _as_built(project.site / page) for page in pages):
            return max((os.path.getmtime(project.site / page) for page in pages), default=None)
    return None


def _as_built(page: Path) -> bytes:
    return without_dates(page.read_bytes())


def _time_of_last_edit(project: Project) -> float:
    sources = [project.path, *project.docs.rglob("*.md"), *project.docs.rglob("*.yml")]
    return max(map(os.path.getmtime, filter(os.path.isfile, sources)))
