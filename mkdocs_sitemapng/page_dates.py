"""Give each page the date that the sitemap will have for it, before the theme renders it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils.meta import get_data

from mkdocs_sitemapng.date_variables import DateVariables
from sitemapng import Config, Problems
from sitemapng.hosts import ShownDates


class PageDates:
    def __init__(self, options: Config, problems: Problems) -> None:
        self.variables = DateVariables(options, problems)
        # By the id of each page that was given a date: that date, and what its author had put.
        self._given: dict[int, str] = {}
        self._own: dict[int, object] = {}

    def give(self, files: Files, dates: ShownDates, config: MkDocsConfig) -> None:
        pages = [file.page for file in files.documentation_pages() if file.page]
        for page in pages:
            self._set(page, dates.lastmods.get(page.file.dest_uri, ""))
        self.variables.give(pages, dates, config)

    def follow(self, view: Page, posts: Iterable[Page], config: MkDocsConfig) -> None:
        """Which posts a page of a blog shows is known only when it is about to be rendered."""
        if len(getattr(view, "pages", ())) > 1:
            newest = max((view, *posts), key=lambda each: self._given.get(id(each), ""))
            self._set(view, self._given.get(id(newest), ""))
            self.variables.give_one(view, newest, config)

    def own_metadata(self, page: Page) -> Mapping[str, Any]:
        """A date that was given to the page must not pass as one that it states."""
        # The variables of `show_dates` are most of it, and say nothing.
        metadata = {key: value for key, value in page.meta.items() if str(key)[:4] != "git_"}
        if id(page) in self._own:
            metadata["lastmod"] = self._own[id(page)]
        # Other plugins put git's date or the build's there too.
        if "revision_date" in metadata:
            metadata["revision_date"] = written_in(page.file, "revision_date")
        return metadata

    def _set(self, page: Page, lastmod: str) -> None:
        # MkDocs has put the day of the build here.
        page.update_date = lastmod[:10]
        if not lastmod:
            return
        self._given[id(page)] = lastmod
        self._own.setdefault(id(page), page.meta.get("lastmod"))
        page.meta["lastmod"] = lastmod


def written_in(file: File, key: str) -> object:
    """The value in a page's own front matter, as opposed to one that a plugin has set."""
    if file.page is None or key not in file.page.meta:
        return None
    with suppress(OSError, ValueError):
        if key in (text := file.content_string):
            return get_data(text)[1].get(key)
    return None
