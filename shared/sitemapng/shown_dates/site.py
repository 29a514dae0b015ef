"""The dates of a site's pages, as the variables of templates and of Markdown."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property

from sitemapng.model.date_options import DateOptions, known_locale
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.shown_dates.notes import ShownNotes, Version

_UPDATED, _SITE = "git_revision_date_localized", "git_site_revision_date_localized"
_CREATED = "git_creation_date_localized"
_KINDS = ("date", "datetime", "datetime-timezone", "iso_date", "iso_datetime", "timeago", "custom")
_VARIABLE = re.compile(r"\{\{\s*(git_[\w-]+)\s*\}\}", re.I)
# Code stays as it is written, and an attribute cannot hold an element.
_IN_HTML = re.compile(
    r"<(code|pre|script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|(<[^<>]*>)|" + _VARIABLE.pattern,
    re.S | re.I,
)
_TAG = re.compile(r"<[^<>]*>")


class ShownDates:
    """`entries` are the dated pages. Those of one file come in the order of their rank."""

    def __init__(self, options: DateOptions | None, entries: Iterable[Entry] = ()) -> None:
        self.options = options
        self._entries = {each.filename: each for each in entries if each.filename and each.lastmod}
        # The date that the sitemap gives each page, by its file.
        self.lastmods = {file: str(entry.lastmod) for file, entry in self._entries.items()}
        self._locale = cache(known_locale)
        self._spelled = cache(self._spell)

    def names(self, source: str) -> list[str]:
        """The variables of the page with this source file. There are none if it is excluded."""
        return self._names if self._is_shown_on(source) else []

    def _is_shown_on(self, source: str) -> bool:
        options = self.options
        return bool(options and not any(fnmatchcase(source, each) for each in options.exclude))

    @cached_property
    def _names(self) -> list[str]:
        has_creation = self.options and self.options.enable_creation_date
        dates = (_UPDATED, _SITE, _CREATED) if has_creation else (_UPDATED, _SITE)
        endings = ("", "_hash", "_tag", *(f"_raw_{kind}" for kind in _KINDS))
        return [date + ending for date in dates for ending in endings]

    def variables(
        self, file: str, source: str, language: object, own: object = None
    ) -> dict[str, str]:
        """As HTML, and empty if not known. `language` is the theme's, and `own` a translation's."""
        if not (values := dict.fromkeys(self.names(source), "")):
            return values
        updated = self._updated(file)
        notes = ShownNotes.of(self._entries[file]) if updated else ShownNotes()
        locale, created = self._locale_of(language, own or notes.locale), notes.created
        if updated and created and created.date > updated.date:
            created = updated
        for name, version in {_UPDATED: updated, _CREATED: created, _SITE: self._newest}.items():
            if version and name in values:
                values |= self._spelled(name, version, locale)
        return values

    def text(self, file: str, source: str, language: object) -> str | None:
        """A page's date as plain text."""
        from sitemapng.shown_dates.formats import spellings

        if not (self.options and self._is_shown_on(source) and (date := self.lastmods.get(file))):
            return None
        return spellings(date, self._locale_of(language), self.options)[self.options.type]

    @staticmethod
    def fill(
        html: str, variables: Mapping[str, str], mark: Callable[[str, str], str] | None = None
    ) -> str:
        """Replace each `{{ name }}` outside code. `mark` gets that text and its value."""

        def plain(found: re.Match[str]) -> str:
            value = variables.get(found[1].lower())
            return found[0] if value is None else _TAG.sub("", value).replace('"', "&quot;")

        def filled(found: re.Match[str]) -> str:
            if found[2]:
                return _VARIABLE.sub(plain, found[2])
            if (value := variables.get((found[3] or "").lower())) is None:
                return found[0]
            return mark(found[0], value) if mark else value

        return _IN_HTML.sub(filled, html) if variables and _VARIABLE.search(html) else html

    @property
    def script(self) -> str | None:
        """The JavaScript that the pages need, if any."""
        if not (self.options and self.options.type == "timeago"):
            return None
        from sitemapng.shown_dates.formats import timeago_script

        return timeago_script()

    def _locale_of(self, language: object, own: object = None) -> str:
        wishes = filter(None, (own, self.options and self.options.locale, language))
        return next(filter(None, map(self._locale, map(str, wishes))), "en")

    def _updated(self, file: str) -> Version | None:
        if (date := self.lastmods.get(file)) is None:
            return None
        edited = ShownNotes.of(self._entries[file]).edited
        return edited if edited and edited.date == date else Version(date)

    @cached_property
    def _newest(self) -> Version | None:
        """A draft is no part of the site."""
        files = (file for file, entry in self._entries.items() if entry.reason is not Reason.DRAFT)
        return max(filter(None, map(self._updated, files)), default=None)

    def _spell(self, name: str, version: Version, locale: str) -> dict[str, str]:
        # Imported here because only `show_dates` needs Babel.
        from html import escape

        from sitemapng.shown_dates.formats import as_html

        assert self.options is not None
        html = as_html(version.date, locale, self.options)
        raw = {f"{name}_raw_{kind}": html[kind] for kind in _KINDS}
        commit = {f"{name}_hash": version.commit, f"{name}_tag": escape(version.tag)}
        return raw | commit | {name: html[""]}
