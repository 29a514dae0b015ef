"""Give each page the date that the sitemap will have for it, before the theme renders it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils.meta import get_data


class PageDates:
    def __init__(self, *, show: bool) -> None:
        self._show = show
        # By the id of each page that was given a date: that date, and what its author had put.
        self._given: dict[int, str] = {}
        self._own: dict[int, object] = {}

    def give(self, files: Files, lastmods: Mapping[str, str], config: MkDocsConfig) -> None:
        for file in files.documentation_pages():
            if file.page:
                self._set(file.page, lastmods.get(file.dest_uri, ""), config)

    def follow(self, view: Page, posts: Iterable[Page], config: MkDocsConfig) -> None:
        """Which posts a page of a blog shows is known only when it is about to be rendered."""
        if len(getattr(view, "pages", ())) > 1:
            self._set(view, max(self._given.get(id(each), "") for each in (view, *posts)), config)

    def own_metadata(self, page: Page) -> Mapping[str, Any]:
        """A date that was given to the page must not pass as one that it states."""
        metadata = dict(page.meta)
        if id(page) in self._own:
            metadata["lastmod"] = self._own[id(page)]
        # Other plugins put git's date or the build's there too.
        if "revision_date" in metadata:
            metadata["revision_date"] = written_in(page.file, "revision_date")
        return metadata

    def _set(self, page: Page, lastmod: str, config: MkDocsConfig) -> None:
        # MkDocs has put the day of the build here.
        page.update_date = day = lastmod[:10]
        if not lastmod:
            return
        self._given[id(page)] = lastmod
        self._own.setdefault(id(page), page.meta.get("lastmod"))
        page.meta["lastmod"] = lastmod
        if self._show:
            shown = f'<time datetime="{lastmod}">{_spelled(day, config)}</time>'
            page.meta["git_revision_date_localized"] = page.meta["revision_date"] = shown


def written_in(file: File, key: str) -> object:
    """The value in a page's own front matter, as opposed to one that a plugin has set."""
    if file.page is None or key not in file.page.meta:
        return None
    with suppress(OSError, ValueError):
        if key in (text := file.content_string):
            return get_data(text)[1].get(key)
    return None


def _spelled(day: str, config: MkDocsConfig) -> str:
    """In the theme's language. Material brings Babel along, and other themes may not."""
    with suppress(ImportError):
        from babel import UnknownLocaleError
        from babel.dates import format_date

        language = str(config.theme.get("language") or config.theme.locale).replace("-", "_")
        with suppress(UnknownLocaleError, ValueError):
            return format_date(date.fromisoformat(day), "long", language)
    return day
