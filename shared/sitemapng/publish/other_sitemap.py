"""Warn of a scanned folder's own sitemap, where ours goes elsewhere and does not replace it."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.problems import Problems, plural
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import files_for
from sitemapng.sitemaps.own_files import is_marked
from sitemapng.sitemaps.skim import foreign_locations
from sitemapng.storage.run import Run


def warn_of_private_pages(folders: Iterable[Path], run: Run, problems: Problems) -> None:
    for sitemap in (folder / SITEMAP_NAME for folder in folders):
        if is_marked(sitemap, SITEMAP_NAME) or not (urls := foreign_locations(sitemap)[1]):
            continue
        # The generator may have had another base URL.
        base = urls[0].rpartition("/")[0] + "/"
        while base != "/" and not all(url.startswith(base) for url in urls):
            base = base[:-1].rpartition("/")[0] + "/"
        listed = {file for url in urls for file in files_for(unquote(url.removeprefix(base)))}
        private = sorted(
            str(entry.filename)
            for entry in run.left_out_entries()
            if entry.reason in (Reason.EXCLUDED, Reason.DRAFT) and entry.filename in listed
        )
        if private:
            message = (
                f"the site's own sitemap still lists {plural(len(private), 'private page')}, such "
                f"as {private[0]}. To replace it, dump into its folder."
            )
            problems.warn("other-sitemap", message, str(sitemap))
