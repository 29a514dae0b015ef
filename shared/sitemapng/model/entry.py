"""One URL and all that is known about it."""

from typing import Any

from msgspec import Struct

from sitemapng.model.reasons import Reason

DEFAULT_SECTION = "pages"
CHANGEFREQS = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")
REJECTED_DATE = "the date that its source states was rejected"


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

    Those that users can set are also in `fields/table.py`.
    """

    url: str
    lastmod: str | None = None
    # The section.
    group: str | None = None
    # Where it came from.
    provider: str | None = None
    source: str | None = None
    row: int | None = None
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
    # Why the entry is left out, and the particulars.
    reason: Reason | None = None
    detail: str | None = None
    # Where `lastmod` came from, unless the source stated it.
    dated_by: str | None = None
    # The page's theme reads sitemap.xml in the browser.
    themed: bool = False

    # The rest is the engine's own. See `model/notes.py`.
    notes: dict[str, Any] | None = None
    # These notes are fields, because a large dump needs them as columns.
    # Its source or a pattern has set `group`, rather than the default.
    own_section: bool = False
    # The `id` of its translations, where that is text and not a number.
    family: str | None = None
    # The fields that rules have set, each with the rank of its rule. Later rules rank higher.
    ruled: dict[str, int] | None = None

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
        if not self.lastmod:
            return self.dated_by or "its source states no usable date"
        # A transform can set a date in place of a rejected one.
        is_stated = not self.dated_by or self.dated_by == REJECTED_DATE
        return "stated by its source" if is_stated else str(self.dated_by)
