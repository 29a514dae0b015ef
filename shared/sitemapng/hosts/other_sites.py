"""A subfolder with its own sitemap is another site, which was built into the host's folder."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from sitemapng.contracts import Context
from sitemapng.hosts.host import Host
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAMES
from sitemapng.model.spellings import INDEX


def pages_of_other_sites(
    host: Host, own_files: Collection[str], context: Context
) -> Iterator[Entry]:
    """`own_files` are those that the host has built or copied."""
    root = Path(host.folder).resolve()
    taken = {Path(root, folder).resolve() for folder in host.language_folders}
    taken.update(context.sites.outputs, (Path(each).resolve() for each in host.subsites.values()))
    folders = tuple(
        folder
        for folder in _folders_with_sitemaps(root)
        if root / folder not in taken
        and not any(folder + name in own_files for name in (INDEX, *SITEMAP_NAMES))
    )
    if folders:
        # Imported here because only a scan needs lxml.
        from sitemapng.providers.filesystem import Scan, ScanOptions

        options = ScanOptions(path=root, unlisted="exclude")
        files = options.files()
        chosen = {file for file in files if file.startswith(folders) and file not in own_files}
        own_url = host.url and host.url.rstrip("/") + "/"
        yield from Scan(options, context, files, chosen, own_url).entries()


def _folders_with_sitemaps(root: Path) -> Iterator[str]:
    """A quick look, since most builds have none."""
    for folder, _, names in os.walk(root):
        if any(name in names for name in SITEMAP_NAMES) and Path(folder) != root:
            yield Path(folder).relative_to(root).as_posix() + "/"
