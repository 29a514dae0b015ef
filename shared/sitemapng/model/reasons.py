"""Why an entry is left out, and what that means for other entries of the same page."""

from enum import StrEnum


class Reason(StrEnum):
    """A reason to leave a page out. Its value is the code that stored entries hold."""

    EXCLUDED = "excluded"
    NOINDEX = "noindex"
    DRAFT = "draft"
    COPY = "copy"
    ERROR_PAGE = "error-page"
    REDIRECT = "redirect"
    CANONICAL = "canonical"
    ROBOTS = "robots"
    OUTSIDE = "outside"
    INVALID = "invalid"
    MISSING = "missing"
    SKIPPED = "skipped"
    NO_PAGE = "no-page"
    OMITTED = "omitted"

    @property
    def words(self) -> str:
        return _WORDS[self]

    def replaces(self, earlier: "Reason | None") -> bool:
        """The first reason wins, except that the user's explicit exclusion overrides any.

        A theme's list may keep a noindex page, but never an excluded one.
        """
        return earlier is None or self == Reason.EXCLUDED != earlier

    @property
    def vetoes(self) -> bool:
        """Whether it keeps the URL out even if another provider lists it."""
        return self not in (Reason.MISSING, Reason.SKIPPED, Reason.NO_PAGE, Reason.OMITTED)

    @property
    def is_private(self) -> bool:
        """Whether it holds for every spelling of the page. A redirect holds for one only."""
        return self in (Reason.EXCLUDED, Reason.NOINDEX, Reason.DRAFT)

    @property
    def hides_site(self) -> bool:
        """Whether a preview build or an old version uses it to hide all its pages."""
        return self in (Reason.NOINDEX, Reason.ROBOTS)


# Why a page is not to be listed, and the particulars.
Objection = tuple[Reason, str | None]
_WORDS = {
    Reason.EXCLUDED: "excluded by you",
    Reason.NOINDEX: "marked noindex",
    Reason.DRAFT: "draft or hidden",
    Reason.COPY: "untranslated copy",
    Reason.ERROR_PAGE: "error page",
    Reason.REDIRECT: "redirects",
    Reason.CANONICAL: "names another page as canonical",
    Reason.ROBOTS: "disallowed by robots.txt",
    Reason.OUTSIDE: "outside the base URL",
    Reason.INVALID: "not a usable URL",
    Reason.MISSING: "not available",
    Reason.SKIPPED: "skipped by its provider",
    Reason.NO_PAGE: "not a page",
    Reason.OMITTED: "not in the generator's sitemap",
}
