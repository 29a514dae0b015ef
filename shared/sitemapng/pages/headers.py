"""What the HTTP headers of a page say to search engines."""

import re
from collections.abc import Iterable

from sitemapng.net.policy import USER_AGENT

# Names and values. A name can occur several times, in any case.
Headers = Iterable[tuple[str, str]]

_HEEDED_AGENTS = (None, "googlebot", "bingbot", USER_AGENT)
# "otherbot: noindex" addresses one crawler, and "max-snippet: 20" does not.
_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)", re.I)
_CANONICAL_LINK = re.compile(r"<([^<>]*)>[^,<]*;\s*rel\s*=\s*\"?canonical", re.I)


def values_of(headers: Headers, name: str) -> list[str]:
    return [value for key, value in headers if key.lower() == name]


def robots_header(headers: Headers) -> str:
    """The directives of the X-Robots-Tag headers that are meant for search engines."""
    heeded = []
    for header in values_of(headers, "x-robots-tag"):
        agent = None
        for directive in header.split(","):
            if match := _ADDRESSEE.match(directive):
                agent, directive = match[1].lower(), match[2]
            if agent in _HEEDED_AGENTS:
                heeded.append(directive.strip())
    return ", ".join(heeded)


def canonical_header(headers: Headers) -> str | None:
    """The link that the Link headers name as canonical."""
    match = _CANONICAL_LINK.search(", ".join(values_of(headers, "link")))
    return match[1] if match else None
