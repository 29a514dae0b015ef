"""Tell a translation plugin's untranslated copies from pages that the sitemap forgot."""

import re

from sitemapng.audit import iso
from sitemapng.pages.content import main_content
from sitemapng.pages.facts import PageFacts

# The language's folder, or the end that Pelican gives to an article that is foreign to its site.
_LANGUAGE = re.compile(
    r"^([a-z]{2})(?:[-_][A-Za-z0-9]{2,4}){0,2}/"
    r"|-([a-z]{2})(?:[-_][A-Za-z]{2,4})?(?=\.html$|/index\.html$)"
)


def without_language(file: str) -> str:
    """What the names of all versions of a page have in common."""
    return _LANGUAGE.sub(lambda it: "" if (it[1] or it[2]) in iso.LANGUAGES else it[0], file)


def is_copy(page: PageFacts, original: PageFacts) -> bool:
    """Most of their words are the same. The theme's own words are translated even in a copy."""
    ours, theirs = (
        set(" ".join(map(str, main_content(facts.tree).itertext())).split())
        for facts in (page, original)
    )
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs))
