"""What the comparisons with a folder's pages and with a live site's have in common."""

from sitemapng.audit.findings import Findings
from sitemapng.audit.listed_urls import Listed, SitemapFile
from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.spellings import identity
from sitemapng.pages.facts import PageFacts
from sitemapng.pages.tags import theme_reads_sitemap

# A finding's code and message.
PageFault = tuple[str, str]

DISALLOWED = ("page-disallowed", "robots.txt disallows it")
_HIDING = ("page-noindex", "page-disallowed")


def fault_for(reason: Objection | None) -> PageFault | None:
    """The finding for what would keep the page out of our own sitemap."""
    match reason:
        case Reason.ROBOTS, _:
            return DISALLOWED
        case Reason.ERROR_PAGE, detail:
            return "page-missing", f"the host answers with {detail}"
        case Reason.REDIRECT, detail:
            return "page-redirect", f"the page redirects {detail}"
        case Reason.NOINDEX, detail:
            return "page-noindex", f"the page is marked noindex {detail}"
        case Reason.CANONICAL, detail:
            return "page-not-canonical", f"the page names {detail} as canonical"
    return None


def other_spelling(facts: PageFacts) -> PageFault | None:
    """For a page whose canonical link is its own, such as `/a` for `/a.html`."""
    if facts.canonical and identity(facts.canonical) != identity(facts.url):
        return (
            "page-spelling",
            f"the page's canonical link spells the URL differently: {facts.canonical}",
        )
    return None


class PageFindings:
    """Records each page's fault.

    Material needs its pages in sitemap.xml to navigate, so a preview lists them though all are
    hidden. That is one note. Once one page of the theme is public, the hidden ones are errors.
    """

    def __init__(self, findings: Findings, files: list[SitemapFile]) -> None:
        self.count = 0
        self._findings = findings
        self._files = files
        self._hidden = Findings(findings.examples)
        self._theme_is_public = False

    def add(self, listed: Listed, objection: PageFault | None, html: bytes = b"") -> None:
        self.count += 1
        findings = self._findings
        is_public = objection is None or objection[0] == "page-spelling"
        is_hidden = objection is not None and objection[0] in _HIDING
        if not self._theme_is_public and (is_public or is_hidden) and theme_reads_sitemap(html):
            self._theme_is_public = is_public
            findings = self._hidden
        if objection:
            findings.add(*objection, self._files[listed.file].name, listed.line, listed.url)

    def finish(self) -> None:
        if self._theme_is_public:
            self._findings.merge(self._hidden)
        elif count := self._hidden.total():
            message = f"all {count:,} of the theme's pages are noindex or disallowed"
            self._findings.add("site-hidden", message, self._hidden.kept()[0].file)
