"""The variables of `show_dates`, in templates and in Markdown.

The dates are known only after all Markdown is rendered. Until then, a word stands for each
variable, which Markdown and macros leave as it is.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink

from sitemapng import Config, Problems
from sitemapng.hosts import ShownDates

_SCRIPT = "assets/javascripts/sitemapng-timeago.js"
_VARIABLE = re.compile(r"\{\{\s*(git_\w+)\s*\}\}", re.I)
_WORD = re.compile(r"SITEMAPNGDATE(\d+)X")


class _Word(str):
    """Tells when a macro does more with it than print it."""

    on_misuse: Callable[[], object]

    def __getattribute__(self, name: str) -> Any:
        if name in ("lower", "upper", "title", "split", "replace", "startswith"):
            self.on_misuse()
        return super().__getattribute__(name)

    def __getitem__(self, key: Any) -> str:
        self.on_misuse()
        return super().__getitem__(key)


class DateVariables:
    def __init__(self, options: Config, problems: Problems) -> None:
        self._problems = problems
        self._misusers: set[str] = set()
        self._dates = ShownDates(options.shown)
        # By the id of each page: its content and title without dates, and the values it was given.
        self._titles: dict[int, str] = {}
        self._undated: dict[int, str] = {}
        self._values: dict[int, dict[str, str]] = {}
        self._is_shown = False

    def add_script(self, files: Files, config: MkDocsConfig) -> None:
        if script := self._dates.script:
            if not files.get_file_from_path(_SCRIPT):
                files.append(File.generated(config, _SCRIPT, content=script))
            if _SCRIPT not in map(str, config.extra_javascript):
                config.extra_javascript.append(_SCRIPT)

    def hold(self, markdown: str, page: Page) -> str:
        if not (names := self._dates.names(page.file.src_uri)):
            return markdown
        words = {name: f"SITEMAPNGDATE{number}X" for number, name in enumerate(names)}
        markdown = _VARIABLE.sub(lambda found: words.get(found[1].lower(), found[0]), markdown)
        page.meta.update(words)  # For macros.
        for name in filter(markdown.__contains__, names if "git_" in markdown else ()):
            page.meta[name] = word = _Word(words[name])
            word.on_misuse = partial(self._misusers.add, page.file.src_uri)
        return markdown

    def release(self, html: str, page: Page) -> str:
        """From here on, the page's content has each variable as its author wrote it."""
        names = self._dates.names(page.file.src_uri)
        return (
            _replaced(html, [f"{{{{ {name} }}}}" for name in names])
            if self._dates.options
            else html
        )

    def undated_content(self, page: Page) -> str | None:
        """A date that we put on a page must not count as its content."""
        return self._undated.get(id(page), page.content)

    def undated_title(self, page: Page) -> str | None:
        return self._titles.get(id(page), page.title)

    def give(self, pages: Iterable[Page], dates: ShownDates, config: MkDocsConfig) -> None:
        self._dates = dates
        for page in pages:
            self.give_one(page, page, config)

    def give_one(self, page: Page, dated: Page, config: MkDocsConfig) -> None:
        """Give a page the dates of the page `dated`."""
        language = config.theme.get("language") or config.theme.locale
        own = getattr(page.file, "locale", None)
        values = self._dates.variables(dated.file.dest_uri, page.file.src_uri, language, own)
        if not values:
            return
        self._values[id(page)] = values
        page.meta.update(values)
        if shown := values["git_revision_date_localized"]:
            page.meta["revision_date"] = shown
        if content := self.undated_content(page):
            self._undated[id(page)] = content
            page.content = self._dates.fill(content, values)
        # A blog renders its excerpts from this.
        page.markdown = page.markdown and _replaced(page.markdown, list(values.values()))
        if (title := self.undated_title(page)) and _WORD.search(title):
            self._titles[id(page)], page.title = title, _as_text(title, values)
        _fill_headings(page.toc, values)

    def note_output(self, html: str, page: Page) -> None:
        if not self._is_shown:
            values = self._values.get(id(page), {}).items()
            # A tag can be a version that the page names anyway.
            self._is_shown = any(v and v in html for k, v in values if not k.endswith("_tag"))

    def report(self) -> None:
        for source in sorted(self._misusers):
            message = (
                "a macro changes a date or a hash, which is not known yet while Markdown is "
                "rendered. Print it whole, or change it in a template."
            )
            self._problems.warn("date-in-macro", message, source)
        if not self._is_shown and any(any(each.values()) for each in self._values.values()):
            message = (
                "show_dates has no effect, because no template or page shows a date. Add "
                "{{ page.meta.git_revision_date_localized }} to a template of your theme."
            )
            self._problems.info("dates-not-shown", message)


def _replaced(text: str, values: list[str]) -> str:
    """A snippet of another page's rendering can bring a word that this page has no value for."""
    return _WORD.sub(lambda word: "".join(values[int(word[1]) : int(word[1]) + 1]), text)


def _as_text(title: str, values: Mapping[str, str]) -> str:
    return _replaced(title, [re.sub("<[^<>]*>", "", value) for value in values.values()])


def _fill_headings(links: Iterable[AnchorLink], values: Mapping[str, str]) -> None:
    for link in links:
        if _WORD.search(link.title):
            link.title = _as_text(link.title, values)
        _fill_headings(link.children, values)
