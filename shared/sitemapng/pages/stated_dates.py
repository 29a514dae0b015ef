"""The dates that a page states, in meta tags and in JSON-LD."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from sitemapng.model.dates import AmbiguousDateError, Clock, parse_date
from sitemapng.model.problems import Problems
from sitemapng.model.values import is_empty, with_value

MODIFIED = ("article:modified_time", "og:updated_time", "last-modified", "datemodified")
PUBLISHED = ("article:published_time", "datepublished")
# A date's name, in lower case, and its value as the page spells it.
DateStatement = tuple[str, object]

_MAX_SCRIPTS = 100
_SCRIPT = re.compile(rb"<script[^<>]*ld\+json[^<>]*>", re.I)
# The date of a film, an image or a comment is not that of the page that describes it.
PAGE_TYPE = re.compile(r"(Article|Posting|Page|Blog|Report|Review|Recipe|HowTo|Dataset)\b")


def json_ld_dates(html: bytes) -> Iterator[DateStatement]:
    """These scripts are often last in a page, so they are found without parsing all before."""
    at = 0
    for _ in range(_MAX_SCRIPTS):
        if (at := html.find(b"ld+json", at + 1)) < 0:
            return
        script = _SCRIPT.match(html, max(0, html.rfind(b"<", 0, at)))
        comment = html.rfind(b"<!--", 0, at)
        if script is None or (comment >= 0 and html.find(b"-->", comment, at) < 0):
            continue
        end = html.find(b"</script", at)
        with suppress(ValueError, RecursionError):
            yield from _dates_in(json.loads(html[script.end() : end], strict=False))
        at = end if end > 0 else len(html)


def _dates_in(node: object) -> Iterator[DateStatement]:
    if isinstance(node, list):
        for item in node:
            yield from _dates_in(item)
    elif isinstance(node, dict):
        if PAGE_TYPE.search(str(node.get("@type", "Page"))):
            for name in ("dateModified", "datePublished"):
                value = node.get(name)
                yield name.lower(), value.get("@value") if isinstance(value, dict) else value
        yield from _dates_in([node.get("@graph"), node.get("mainEntity")])


def newest_stated(
    statements: list[DateStatement], clock: Clock, problems: Problems, source: str
) -> str | None:
    """The newest usable date. Each of the others gets a warning."""
    dates = []
    for name, value in dict.fromkeys((name, str(value or "")) for name, value in statements):
        if is_empty(value):
            continue
        try:
            if clock.is_future(date := parse_date(value, clock)):
                raise ValueError("is in the future")
            dates.append(date)
        except (ValueError, AmbiguousDateError) as error:
            cause = error if isinstance(error, ValueError) else "could be day first or month first"
            kind = "modification" if name in MODIFIED else "publication"
            message = f"its {kind} date {with_value(cause, value)}; it is ignored"
            problems.warn("bad-lastmod", message, source)
    return max(dates, default=None)
