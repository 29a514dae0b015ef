"""One URL and all that is known about it."""

from msgspec import Struct

from sitemapng.model.reasons import Reason

DEFAULT_SECTION = "pages"
CHANGEFREQS = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")


class Video(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A video on a page. It needs `content_url` or `player_url`."""

    thumbnail_url: str
    title: str
    description: str
    content_url: str | None = None
    player_url: str | None = None
    duration: int | None = None
    expiration_date: str | None = None
    rating: float | None = None
    view_count: int | None = None
    publication_date: str | None = None
    tags: tuple[str, ...] = ()
    family_friendly: bool | None = None
    restriction: str | None = None
    requires_subscription: bool | None = None
    uploader: str | None = None
    platform: str | None = None
    live: bool | None = None


class News(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What Google News needs to know about an article."""

    publication: str
    language: str
    date: str
    title: str


class Entry(Struct, array_like=True, omit_defaults=True, gc=False):
    """One URL. Only `url` is required; give the other fields by name.

    Those that users can set are also in `fields/table.py`. The others are the engine's own.
    """

    url: str
    lastmod: str | None = None
    group: str | None = None
    provider: str | None = None
    source: str | None = None
    row: int | None = None
    # `group` is the section. True if the source or a pattern set it, rather than the default.
    own_section: bool = False
    id: int | None = None
    lang: str | None = None
    changefreq: str | None = None
    priority: float | None = None
    added: str | None = None
    enabled: bool = True
    title: str | None = None
    filename: str | None = None
    content_type: str | None = None
    robots: str | None = None
    size: int | None = None
    content_hash: str | None = None
    alternates: dict[str, str] | None = None
    images: tuple[str, ...] = ()
    videos: tuple[Video, ...] = ()
    news: News | None = None
    # The `id` of its translations, where that is text and not a number.
    family: str | None = None
    # Why the entry is left out, and the particulars.
    reason: Reason | None = None
    detail: str | None = None
    # The file whose git history dates the page.
    source_path: str | None = None
    # The URLs of the pages that this one lists.
    shows: tuple[str, ...] = ()
    # Where `lastmod` came from, unless the source stated it.
    dated_by: str | None = None
    # The page's theme reads sitemap.xml in the browser.
    themed: bool = False
    # The other files that its content was rendered from.
    includes: tuple[str, ...] = ()
    # Further sources that its author names: paths or globs, relative to the config.
    source_patterns: tuple[str, ...] = ()
    # The date that the page states. A `lastmod` that equals it gives way to a later edit.
    stated: str | None = None
    # A hash of the text alone, by which ledgers of format 1 know the page.
    text_hash: str | None = None
    # The URL as a theme that reads sitemap.xml spells it, if that differs from `url`.
    built_url: str | None = None
    # The fields that rules have set, each with the rank of its rule. Later rules rank higher.
    ruled: dict[str, int] | None = None
    # The folder whose generator left this page out of its own sitemap.
    omitted_in: str | None = None
    # The files that `source_patterns` and the option `sources` name.
    named_sources: tuple[str, ...] = ()
    # The HTML of the author's part, until the page is dated.
    article: str | None = None
    # The file that a scan found, if a generator wrote that. Its source is still to be found.
    built_path: str | None = None
    # A hash of the content with its line numbers, by which ledgers of format 2 know the page.
    numbered_hash: str | None = None
    # A hash of a text file with Windows' line endings, by which an older ledger may know it.
    crlf_hash: str | None = None

    @property
    def nearest_path(self) -> str | None:
        """A file that lies in the page's repository, if it has one."""
        return self.source_path or self.built_path

    @property
    def source_paths(self) -> tuple[str, ...]:
        """The files that are known to be its sources, before any search."""
        return (*filter(None, [self.nearest_path]), *self.includes, *self.named_sources)

    @property
    def is_pinned(self) -> bool:
        """Whether `sitemap.lastmod`, a row or a transform has set its date, which git leaves."""
        return self.lastmod is not None and self.lastmod != self.stated

    @property
    def origin(self) -> str:
        """Where the entry came from, as a message names it."""
        source = self.source or f"provider '{self.provider}'"
        return source if self.row is None else f"{source}, row {self.row}"

    def leave_out(self, reason: Reason, detail: str | None = None) -> None:
        """Keep the entry out of every sitemap."""
        if reason.replaces(self.reason):
            self.reason, self.detail = reason, detail

    def explain(self) -> str:
        """Why the entry is in or out, for people."""
        if self.reason is None:
            return "listed"
        words = self.reason.words
        return f"{words}: {self.detail}" if self.detail else words

    def explain_date(self) -> str:
        """Where `lastmod` came from, for people."""
        return self.dated_by or (
            "stated by its source" if self.lastmod else "its source states none"
        )
