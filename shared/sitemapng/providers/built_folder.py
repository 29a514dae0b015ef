"""The folder that a generator has just built, as the generator's plugin reads it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from sitemapng.contracts import Context
from sitemapng.dates.entry_notes import DateNotes, is_pinned, storable
from sitemapng.dates.history.repository import root_of
from sitemapng.dates.sources.named import template_files
from sitemapng.model.entry import Entry
from sitemapng.model.languages import clean_language
from sitemapng.model.limits import MAX_IMAGES
from sitemapng.model.paths import with_slashes
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import encode_path, leads_to, path_of_file
from sitemapng.model.urls import BaseUrl, UrlError, rebased
from sitemapng.model.values import with_value
from sitemapng.pages import site_files
from sitemapng.pages.front_matter import top_wishes
from sitemapng.pages.metadata import (
    CREATED_KEYS,
    MODIFIED_KEYS,
    apply_metadata,
    asks_to_be_listed,
    dates_in,
)
from sitemapng.pages.non_pages import is_error_page, is_verification_file, menu_or_feed
from sitemapng.pages.tags import may_object, theme_reads_sitemap
from sitemapng.providers.page_entries import (
    apply_facts,
    drop_dead_images,
    file_entry,
)
from sitemapng.shown_dates.notes import ShownNotes, Version

# The hash of its content, and those of older ledgers.
Hashes = tuple[str | None, Any]
# By a page's URL, title and article, what the first of a build's two datings has found.
KnownArticles = dict[tuple[str, str | None, str | None], Hashes]


class BuiltFolder:
    """Makes the entries for a generator's pages and files. All hosts share it."""

    def __init__(
        self,
        context: Context,
        path: str | Path,
        own_url: str | None,
        *,
        is_built: bool = True,
        known: KnownArticles | None = None,
        files: set[str] | None = None,
    ) -> None:
        """If not `is_built`, only the dates are valid. `files` collects all that the host made."""
        self._files = set() if files is None else files
        self._known = {} if known is None else known
        self._is_built = is_built
        self.nav_file: str | None = None
        self.config = context.config
        self._shows_dates = bool(self.config.shown)
        self.problems = context.problems
        self.url = context.base.url
        self._context = context
        self._path = Path(path)
        # With the option `base_url`, the pages still spell their links with the generator's URL.
        self._own_url = _with_slash(own_url) if own_url else self.url
        self._given_url = own_url
        self._is_in_git = bool(root_of(self.config.folder) or root_of(path))
        self._pages: set[str] = set()
        self._posts: set[str] = set()
        # By file, for the pages whose metadata came before their content.
        self._descriptions: dict[str | None, str] = {}

    def subsite(self, url: str, path: str | Path) -> "BuiltFolder":
        base = subsite_base(url, self._given_url, self._context.base)
        return BuiltFolder(
            replace(self._context, base=base), path, url, is_built=self._is_built, known=self._known
        )

    def path_to(self, file: str, links: Iterable[str]) -> str | None:
        """The first of the generator's links that leads to the file, as an encoded path."""
        file = with_slashes(file)
        for link in links:
            path = link.removeprefix(self._own_url).lstrip("/").removeprefix("./")
            if leads_to(path, file):
                return encode_path(path)
            if leads_to(unquote(path), file):
                return path
        return None

    def page(
        self,
        file: str,
        path: str | None = None,
        *,
        dates: Iterable[object] = (),
        created: object = None,
        generated: bool = False,
        source: str | Path | None = None,
        source_path: str | Path | None = None,
        includes: Iterable[str | Path] = (),
        shows: Iterable[str] = (),
        commonmark: bool = False,
        **fields: Any,
    ) -> Entry:
        """The entry for a page. It states the newest of its dates that is not in the future."""
        file = with_slashes(file)
        self._pages.add(file)
        self._files.add(file)
        if created:
            self._posts.add(file)
        url = self.url + (path_of_file(file) if path is None else path)
        stated = self._context.clock.newest_past(created, *dates)
        entry = Entry(url, stated, source=with_slashes(source or file), filename=file)
        if generated and self.config.has_ledger:
            # A file that git lacks gives no date, but lets the project's commits explain a change.
            source_path = self.config.folder / ".generated"
        notes = DateNotes.on(entry)
        notes.stated, notes.source_path, notes.shows = stated, storable(source_path), tuple(shows)
        notes.includes = tuple(filter(None, map(storable, includes)))
        notes.is_commonmark = commonmark
        if self._shows_dates:
            self._note_creation(entry, [created])
        return replace(entry, **fields) if fields else entry

    def _note_creation(self, entry: Entry, dates: Iterable[object]) -> None:
        notes = ShownNotes.on(entry)
        if not notes.created and (date := self._context.clock.newest_past(*dates)):
            notes.created = Version(date)

    def add_shown(self, entry: Entry, urls: Iterable[str]) -> None:
        """For a listing whose pages are known only after its entry was made."""
        DateNotes.on(entry).shows += tuple(dict.fromkeys(urls))

    def read(
        self, entry: Entry, article: Callable[[], str | None] | None = None, language: str = ""
    ) -> bytes | None:
        """Apply what the page's built file says, and return its HTML.

        `article` gives the author's part as HTML. It is called only if that is needed.
        """
        file = entry.filename or ""
        if is_error_page(file.removeprefix(f"{language}/")):
            entry.leave_out(Reason.ERROR_PAGE)
        html = self._read_file(entry) if self._is_built else None
        has_page = html is not None or not self._is_built
        describes = self.config.images or self.config.has_ledger
        # A post is dated by its own file alone, unless it includes others.
        dates = self._is_in_git and (DateNotes.of(entry).includes or file not in self._posts)
        if has_page and article and (describes or dates):
            key = entry.url, entry.title, (text := article())
            if dates and text is not None and key not in self._known:
                DateNotes.on(entry).article = text.encode(errors="replace").decode()
            if describes:
                self._known[key] = self._describe(entry, text, html, self._known.get(key))
            self._known.setdefault(key, (None, None))
            if self.config.has_ledger:
                from sitemapng.pages.hashing import add_description

                add_description(entry, self._descriptions.pop(entry.filename, ""))
        return html

    def _read_file(self, entry: Entry) -> bytes | None:
        """It needs no limit: the generator has held it in memory, and its body is not parsed."""
        try:
            with open(f"{self._path}/{entry.filename}", "rb", buffering=0) as stream:
                html = stream.readall()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            entry.leave_out(Reason.MISSING, "the build wrote no file")
            return None
        entry.size, entry.content_type = len(html), "text/html"
        entry.themed = theme_reads_sitemap(html)
        nav_file = self.nav_file and with_slashes(self.nav_file)
        if kind := menu_or_feed(entry.filename or "", html, nav_file):
            entry.leave_out(Reason.NO_PAGE, kind)
        # Pelican writes a file even from an empty template, as some themes have for `authors`.
        if not html or html.isspace():
            entry.leave_out(Reason.NO_PAGE, "an empty file")
        if may_object(html, entry.url):
            from sitemapng.pages.facts import inspect

            own_url = rebased(entry.url, self.url, self._own_url)
            apply_facts(entry, inspect(html, entry.url, utf8=True), own_url)
        return html

    def _describe(
        self, entry: Entry, article: str | None, html: bytes | None, hashes: Hashes | None
    ) -> Hashes:
        # Only a ledger and images need lxml.
        from sitemapng.pages.content import describe_article, describe_content, main_content
        from sitemapng.pages.hashing import OlderHashes
        from sitemapng.pages.html import parse_html

        if hashes and not self.config.images:
            older = OlderHashes.on(entry)
            entry.content_hash, (older.text, older.numbered) = hashes
        elif article is not None:
            describe_article(entry, article, images=self.config.images)
        if self.config.images and html is not None:
            # A template can add a cover. But where no element marks the content, it adds a logo.
            content = main_content(parse_html(html.decode(errors="replace")))
            if article is None or content.tag != "body":
                themed = Entry(entry.url)
                describe_content(themed, content, entry.url, images=True)
                entry.images = tuple(dict.fromkeys(map(self._moved, themed.images + entry.images)))
                entry.images = entry.images[:MAX_IMAGES]
        drop_dead_images(entry, self._context.base, self._path)
        older = OlderHashes.of(entry)
        return entry.content_hash, (older.text, older.numbered)

    def _moved(self, url: str) -> str:
        """Move a link from the generator's URL to the option `base_url`."""
        return url if url.startswith(self.url) else rebased(url, self._own_url, self.url)

    def apply_metadata(
        self, entry: Entry, metadata: Mapping[Any, Any], *, hidden: bool = False, **flags: Reason
    ) -> None:
        """Apply a page's metadata. `flags` are further yes-or-no keys that leave a page out."""
        if hidden and not asks_to_be_listed(metadata):
            entry.leave_out(Reason.DRAFT, "it is hidden")
        stated = self._context.clock.newest_past(*dates_in(metadata, MODIFIED_KEYS))
        notes = DateNotes.on(entry)
        if stated and not is_pinned(entry):
            entry.lastmod = notes.stated = max(stated, entry.lastmod or "")
        if self._shows_dates:
            self._note_creation(entry, dates_in(metadata, CREATED_KEYS))
            ShownNotes.on(entry).locale = str(metadata.get("locale") or "") or None
        wishes = apply_metadata(entry, metadata, self.problems, flags)
        notes.source_patterns += wishes.sources
        if wishes.is_pinned:
            notes.stated = None  # Even if the page states the same date.
        if self.config.has_ledger:
            from sitemapng.pages.hashing import add_description

            description = " ".join(
                str(metadata.get(key) or "") for key in ("description", "summary")
            )
            self._descriptions[entry.filename] = description
            add_description(entry, description)

    def apply_front_matter(
        self,
        entry: Entry,
        metadata: Mapping[Any, Any],
        markdown: str,
        *,
        hidden: bool = False,
        **flags: Reason,
    ) -> None:
        """`apply_metadata`, plus exclusions in front matter that the generator failed to parse."""
        flags = {"draft": Reason.DRAFT, **flags}
        self.apply_metadata(entry, metadata, hidden=hidden, **flags)
        if not (self._is_built and (wishes := top_wishes(markdown))):
            return
        wished = Entry(entry.url)
        apply_metadata(wished, wishes, Problems(), flags)
        unread = wishes.keys() - {str(key).lower() for key in metadata}
        if (unread or (wished.reason and not entry.reason)) and entry.reason is not Reason.COPY:
            message = (
                "its front matter is not valid YAML or metadata, or does not start on the first "
                f"line. Check '{min(unread or wishes)}'"
            )
            outcome = "; the page is left out" if wished.reason else ""
            self.problems.warn("bad-front-matter", message + outcome, entry.origin)
        if wished.reason:
            entry.enabled = entry.enabled and wished.enabled
            entry.leave_out(wished.reason, wished.detail)

    def add_templates(
        self, pages: Sequence[tuple[Entry, object]], folders: Sequence[str | Path]
    ) -> None:
        """Date pages by the templates that their authors name. One that most name is the theme."""
        counts = Counter(name for _, name in pages if isinstance(name, str))
        files = {
            name: tuple(template_files(name, folders))
            for name, count in counts.items()
            if count == 1 or 2 * count <= len(pages)
        }
        for entry, name in pages:
            if isinstance(name, str) and name in files:
                DateNotes.on(entry).named_sources = files[name]

    def link_translations(self, versions: Sequence[tuple[Entry, str]]) -> None:
        """Make the versions of one page, each with the host's name for its language, alternates."""
        for entry, language in versions:
            try:
                entry.lang = clean_language(language)
            except ValueError as error:
                if len(versions) > 1 and entry.reason is None:
                    message = (
                        f"language {with_value(error, language)}, so the page gets no hreflang "
                        "links"
                    )
                    self.problems.warn("bad-lang", message, entry.origin)
        listed = [(each.lang, each) for each, _ in versions if each.lang and each.reason is None]
        if len(listed) > 1:
            urls = {language: entry.url for language, entry in listed}
            for language, entry in listed:
                entry.alternates = urls | {language: entry.url}

    def files(
        self, sources: Mapping[str, str | Path | None], *, scan: bool = False
    ) -> Iterator[Entry]:
        """The entries for the option `files`, among `sources` or in the whole folder."""
        sources = {with_slashes(file): source for file, source in sources.items()}
        self._files.update(file for file, source in sources.items() if source)
        if not ((wanted := Patterns(self.config.files)) and self._is_built):
            return
        for file in site_files.walk(self._path) if scan else sources:
            if file in self._pages or is_verification_file(file):
                continue
            if site_files.is_wanted(file, wanted, self.config.indexnow_key):
                yield file_entry(self._context.base, self._path, file, sources.get(file))


def subsite_base(url: str, main_url: str | None, main_base: BaseUrl) -> BaseUrl:
    """The option `base_url` moves the subsites that lie below the main site along with it."""
    try:
        return BaseUrl(rebased(_with_slash(url), _with_slash(main_url or ""), main_base.url))
    except UrlError as error:
        raise SitemapError(f"the URL of a subsite cannot be '{url}': {error}") from None


def _with_slash(url: str) -> str:
    return url.rstrip("/") + "/"
