"""Whether the checkout has the sources that mike built a version from."""

import os
from contextlib import suppress
from filecmp import cmp
from pathlib import Path

from sitemapng.mike.branch import Branch, checked_out, has_stash_since
from sitemapng.mike.deployment import Deployment, Version
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.site_files import walk
from sitemapng.zensical.project import Project


def why_not_built_here(branch: Branch, deployment: Deployment, version: Version) -> str | None:
    """The cause and the fix. Other sources would give false dates, and other private pages."""
    deployed = branch.last_deployment(deployment.prefix, version.version)
    again = f"deploy it again with `mike deploy --allow-empty {version.version}`"
    if deployed.source is None:
        if _is_last_build(deployment.root / version.version, deployment.project):
            return None
        return f"mike's message names no commit, so check out its sources and {again}."
    if not checked_out().startswith(deployed.source):
        return f"mike built the commit {deployed.source}. Check that out, or {again}."
    if has_stash_since(deployed.seconds):
        return f"Changes were stashed after mike built it. Run `git stash pop`, or {again}."
    return None


def _is_last_build(folder: Path, project: Project) -> bool:
    """Whether the project's site has the same pages, and no source was saved after them."""
    pages = list(filter(is_html, walk(folder)))
    with suppress(OSError):
        built = max((os.path.getmtime(project.site / page) for page in pages), default=0)
        sources = [project.path, *project.docs.rglob("*.md"), *project.docs.rglob("*.yml")]
        if all(os.path.getmtime(source) <= built for source in sources):
            return all(cmp(folder / page, project.site / page, shallow=False) for page in pages)
    return False
