"""Refuse a publish that would lose something: an input, a user's index, or most or all URLs."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sitemapng.config import Config
from sitemapng.model import limits
from sitemapng.model.display import for_display
from sitemapng.model.options import percent
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import INDEX, files_for, identity
from sitemapng.model.urls import BaseUrl
from sitemapng.pages.non_pages import is_html
from sitemapng.pages.site_files import walk
from sitemapng.publish.authorship import generator_tag, is_written_by_each_build
from sitemapng.publish.ownership import family
from sitemapng.sitemaps.own_files import count_urls, is_marked, parts_of_index
from sitemapng.sitemaps.skim import foreign_locations
from sitemapng.storage.run import Run

# A smaller sitemap can halve in an ordinary edit.
_GUARDED_URLS = 100
_NAMED_SITEMAPS = 10
_NEWS = re.compile(r"[^.]*-news(-\d+)?\.xml")
# A wrong base URL or a broken source gives these reasons, where a user's wish gives others.
_ACCIDENTS = (Reason.CANONICAL, Reason.OUTSIDE, Reason.INVALID, Reason.MISSING, Reason.OMITTED)


def is_empty_by_accident(run: Run) -> bool:
    """Whether it lists nothing, though the site is not hidden as a preview build is.

    Most sites have a noindex page, so one of them proves nothing.
    """
    if run.listed:
        return False
    hidden = sum(count for reason, count in run.left_out.items() if reason.hides_site)
    return hidden <= sum(run.left_out[reason] for reason in _ACCIDENTS)


def refuse_input(path: Path, inputs: Collection[Path]) -> None:
    if path.resolve() in inputs:
        raise SitemapError(
            f"{path} is read by this run, and would be overwritten. Move it out of the folder, "
            "or give the writer another 'filename'."
        )


def refuse_shrinking(folder: Path, main_file: str, count: int, config: Config) -> None:
    """A source that comes back nearly empty is more likely broken than right."""
    for name in family(main_file):
        parts = parts_of_index(folder / name, name)
        # Reading a million URLs back takes time, and the number of files often settles it.
        if not parts or _is_too_few(count, len(parts) * limits.MAX_URLS, config):
            files = [part for part in parts if not _NEWS.fullmatch(part)] or [name]
            _refuse_loss(folder / name, sum(count_urls(folder / f) for f in files), count, config)


def refuse_foreign_list(path: Path, count: int, config: Config, *, among_pages: bool) -> None:
    """Do not overwrite a hand-written sitemap, which may be impossible to recreate."""
    if is_marked(path, path.name):
        return
    is_index, urls = foreign_locations(path)
    if is_index or not _is_too_few(count, len(urls), config):
        return
    if among_pages:
        pages = [path.parent / file for file in walk(path.parent) if is_html(file)]
        if is_written_by_each_build(path, generator_tag(path.parent / INDEX, pages)):
            return
    _refuse_loss(path, len(urls), count, config)


def _is_too_few(new: int, old: int, config: Config) -> bool:
    return old >= _GUARDED_URLS and 100 * (old - new) > percent(config.max_removed) * old


def _refuse_loss(path: Path, old: int, new: int, config: Config) -> None:
    if _is_too_few(new, old, config):
        raise SitemapError(
            f"{path} would shrink from {old:,} URLs to {new:,}, which is more than the "
            f"{percent(config.max_removed):g}% that 'max_removed' allows, so nothing was written. "
            "Check the sources. If the URLs are gone on purpose, pass --max-removed 100% once, "
            "or raise the option."
        )


def refuse_foreign_index(
    path: Path, kept: Collection[str], base: BaseUrl, *, among_pages: bool
) -> None:
    """Our index names the `kept` sitemaps. `among_pages`: this run lists the folder's pages."""
    if is_marked(path, path.name):
        return
    is_index, sitemaps = foreign_locations(path)
    if not is_index:
        return
    known = set(map(identity, kept))
    lost = [
        for_display(url)
        for url, clean in zip(sitemaps, base.resolve_all(sitemaps), strict=True)
        if not (isinstance(clean, str) and identity(clean) in known)
        and not (among_pages and _lists_own_pages(url, path.parent))
    ]
    if lost:
        more = f" and {len(lost) - _NAMED_SITEMAPS:,} more" * (len(lost) > _NAMED_SITEMAPS)
        raise SitemapError(
            f"{path} is an index that sitemapng did not write. Replacing it would drop these "
            f"sitemaps: {', '.join(lost[:_NAMED_SITEMAPS])}{more}. To keep them, name them in "
            "'include_sitemaps'. Otherwise, remove the index."
        )


def _lists_own_pages(url: str, folder: Path) -> bool:
    """Whether it is a generator's sitemap: a file of the folder, about pages of the folder."""
    steps = _path_of(url).split("/")
    # The folder can be served below a path, and the generator may have had another base URL.
    for at in range(1, len(steps) + 1):
        if (file := _file_below(folder, "/".join(steps[at - 1 :]))) is not None:
            prefix = "".join(f"{step}/" for step in steps[: at - 1])
            is_index, pages = foreign_locations(file)
            built = sum(
                any(_file_below(folder, name) for name in files_for(path.removeprefix(prefix)))
                for path in map(_path_of, pages)
            )
            return not is_index and 2 * built >= len(pages) and not is_marked(file, file.name)
    return False


def _path_of(url: str) -> str:
    try:
        return unquote(urlsplit(url).path).lstrip("/")
    except ValueError:
        return url


def _file_below(folder: Path, name: str) -> Path | None:
    path = folder / name.lstrip("/")
    return path if ".." not in Path(name).parts and os.path.isfile(path) else None
