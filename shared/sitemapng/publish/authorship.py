"""Who wrote a sitemap that lies among a site's pages, and which pages came after it."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.dates.history.git import Git, GitError
from sitemapng.dates.history.repository import Repository, name_in, root_of
from sitemapng.pages.site_files import MAX_PAGE_BYTES
from sitemapng.sitemaps.own_files import is_marked

# These write their sitemap anew with each build. An editor's tag says nothing about the sitemap.
_SITE_GENERATOR = re.compile(
    r"\b(antora|astro|bridgetown|docfx|docusaurus|docutils|eleventy|gatsby|gridsome|hexo|hugo"
    r"|jekyll|lume|mdbook|middleman|mkdocs|nikola|nuxt|pelican|pkgdown|properdocs|publii|quarto"
    r"|sphinx|starlight|vitepress|vuepress|zensical|zola)\b",
    re.I,
)
_PAGES_TO_SAMPLE = 20


def generator_tag(home: Path, pages: Sequence[str | Path]) -> str | None:
    """The `generator` meta tag of the home page, or of most pages.

    Hugo names itself on the home page only, and other sites have a home page by hand.
    """
    if tag := _tag_of(home):
        return tag
    sample = pages[:: len(pages) // _PAGES_TO_SAMPLE + 1]
    tags = [tag for page in sample if (tag := _tag_of(Path(page)))]
    return " ".join(tags) if 2 * len(tags) > len(sample) else None


def is_written_by_each_build(sitemap: Path, tag: str | None) -> bool:
    """A file that git merely lacks can be a hand-written one that is not committed yet."""
    if _SITE_GENERATOR.search(tag or ""):
        return True
    with suppress(GitError):
        if root := root_of(sitemap.parent):
            options = ("--others", "--ignored", "--exclude-standard")
            return bool(Git(root).run("ls-files", *options, "--", os.path.realpath(sitemap)))
    return False


def added_after(sitemap: Path, pages: Collection[Path], config: Config) -> set[Path]:
    """The pages that git shows to be newer than the last commit to the sitemap."""
    paths = {page: os.path.abspath(page) for page in (sitemap, *pages)}
    with closing(GitHistory(config)) as history, suppress(GitError):
        history.look_up(paths.values())
        if (tracked := history.tracked(paths[sitemap])) is None:
            return set()
        repository, file = tracked
        if file.name in repository.uncommitted and not is_marked(sitemap, sitemap.name):
            return set()
        last_written = next(iter(file)).commit.date
        unignored = _unignored_files(repository)

        def is_newer(path: str) -> bool:
            if page := history.tracked(path):
                *_, first = page[1]
                return not first.is_cut and first.commit.date > last_written
            return name_in(repository.root, os.path.realpath(path)) in unignored

        return {page for page in pages if is_newer(paths[page])}
    return set()


def _unignored_files(repository: Repository) -> set[str]:
    """All files that the next commit could hold. An ignored one can be of any age."""
    names = repository.checkout.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return set(names.split("\0"))


def _tag_of(page: Path) -> str | None:
    # Imported here because only a folder scan needs lxml.
    from sitemapng.pages.facts import inspect

    if not page.is_file() or page.stat().st_size > MAX_PAGE_BYTES:
        return None
    return inspect(page.read_bytes(), page.absolute().as_uri()).generator
