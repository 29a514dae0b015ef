"""Take over the sitemap-index.xml of Astro or Gatsby, which the site already announces."""

import re
from collections.abc import Collection
from itertools import chain
from pathlib import Path

from sitemapng.markup.sitemap_xml import sitemapindex
from sitemapng.model.display import for_display
from sitemapng.model.file_names import INDEX_NAME, SITEMAP_NAME
from sitemapng.model.problems import Problems
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.publish.staged import StagedFileSet
from sitemapng.sitemaps.own_files import TAKEN_OVER, is_marked, mark
from sitemapng.sitemaps.skim import foreign_locations, newest_lastmod
from sitemapng.storage.run import Run

_NUMBERED = re.compile(r"sitemap-\d+\.xml")


def give_up_index(
    files: StagedFileSet,
    run: Run,
    included: Collection[str],
    inputs: Collection[Path],
    problems: Problems,
) -> bool:
    """Let the commit replace a generator's index and remove its parts, if that loses no URL."""
    index = files.folder / INDEX_NAME
    is_index, sitemaps = foreign_locations(index)
    if not is_index or is_marked(index, INDEX_NAME):
        return False
    parts = [url.removeprefix(run.base.url) for url in sitemaps if url not in included]
    if any(index.parent / name in inputs for name in (INDEX_NAME, *parts)):
        return False
    if obstacle := _obstacle(files.folder, parts, run):
        message = f"this index is not replaced, so it may list private pages. {obstacle}"
        problems.warn("other-sitemap", message, str(index))
        return False
    files.replaceable.add(INDEX_NAME)
    files.prune(parts)
    return True


def write_index(files: StagedFileSet, files_base: BaseUrl) -> None:
    """Make the index lead to what the staged sitemap.xml has. An index cannot name an index."""
    if INDEX_NAME not in files.names:
        content = files.read(SITEMAP_NAME)
        if b"<sitemapindex" in content:
            index = content.replace(mark(SITEMAP_NAME).encode(), mark(INDEX_NAME).encode(), 1)
        else:
            part = files_base.url + SITEMAP_NAME, newest_lastmod(content)
            index = sitemapindex(INDEX_NAME, [part])
        files.write(INDEX_NAME, index)
    for name in (SITEMAP_NAME, INDEX_NAME):
        files.add_note(name, TAKEN_OVER)


def _obstacle(folder: Path, parts: list[str], run: Run) -> str | None:
    """Each part must be a numbered file, all of whose pages the run lists or leaves out."""
    known = {page_of(entry.url) for entry in chain(run.entries(), run.left_out_entries())}
    for name in parts:
        if not (_NUMBERED.fullmatch(name) and (urls := foreign_locations(folder / name)[1])):
            return (
                f"It names {for_display(name)}, which sitemapng cannot replace. Name that "
                "sitemap in 'include_sitemaps', or remove the index."
            )
        for url, clean in zip(urls, run.base.resolve_all(urls), strict=True):
            if not (isinstance(clean, str) and page_of(clean) in known):
                return (
                    f"{name} lists {for_display(url)}, which this run did not find. Add a "
                    "provider for such pages, or remove the index."
                )
    return None
