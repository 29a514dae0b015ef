"""The words with which shops and content systems say whether visitors can see a page."""

import re

# These hide a page wherever they stand, as in `auto-draft`.
_HIDING_WORD = re.compile(r"\b(private|draft|hidden|unpublished|deleted|trash)\b")
# These must be the whole value, since a house with a `sale pending` is still on show.
_HIDING = frozenset({
    "pending", "pending review", "in review", "needs review", "future", "scheduled", "embargoed",
    "inactive", "not active", "disabled", "deactivated", "offline", "not published", "expired",
    "trashed", "removed", "archived", "rejected", "spam", "unlisted", "invisible", "not visible",
    "internal", "protected", "password", "password protected",
    # Ghost's post that went out only as an email, and the words of Magento and PrestaShop.
    "sent", "not visible individually", "nowhere",
})  # fmt: skip
_SHOWING = frozenset({
    "ok", "publish", "published", "public", "active", "live", "online", "visible", "listed",
    # Contentful's and Strapi's published page that has newer edits.
    "changed", "modified",
    # Where a shop shows a product.
    "catalog", "search", "catalog search", "both", "everywhere",
    # Ghost shows everyone the start of such a post, and has it in its own sitemap.
    "members", "paid", "tiers",
})  # fmt: skip
_SEPARATOR = re.compile(r"[\W_]+")


def is_public(status: str) -> bool | None:
    """None for a status that is not known."""
    words = _SEPARATOR.sub(" ", status.lower()).strip()
    if words in _HIDING or _HIDING_WORD.search(words):
        return False
    return True if words in _SHOWING else None
