"""What a page can show about its history, beside its `lastmod`."""

from typing import ClassVar, NamedTuple

from sitemapng.model.notes import Notes


class Version(NamedTuple):
    """A date and, if a commit gave it, that commit's hash and tag."""

    date: str
    commit: str = ""
    tag: str = ""


class ShownNotes(Notes, omit_defaults=True):
    key: ClassVar[str] = "shown"

    # The last edit that git knows. The page's date can be another.
    edited: Version | None = None
    created: Version | None = None
    # The language that the page's own metadata asks for.
    locale: str | None = None
