"""Keep out the rows whose own columns say so, such as `private`, `status` and `robots`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sitemapng.fields.columns import Cleaning, filled_rows
from sitemapng.model.batch import Columns
from sitemapng.model.display import for_display
from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.values import EMPTY_WISHES, clean_bool, computed, robots_directives

Exclusion = Objection | None
_ASSET = re.compile(r"(image|font|audio|video)/|.*(css|javascript|json|font)", re.I)
_CODE = re.compile(r"[2-5][0-5]\d\b")
_UNPUBLISHED = re.compile(r"\b(private|draft|hidden|unpublished|deleted|trash)\b", re.I)


def apply_exclusions(cleaning: Cleaning, columns: Columns) -> None:
    """A word that is neither yes nor no keeps its row out too, with a warning."""
    for name in filter(columns.__contains__, _COLUMNS):
        values: Sequence[Any] = columns[name]
        rows = filled_rows(values, EMPTY_WISHES)
        if name == "content_type" and "status_code" not in columns:
            # Only a crawler lists a site's scripts and images among its pages.
            status = columns.get("status")
            rows = [row for row in rows if _CODE.match(str(status[row]))] if status else ()
        for row in rows:
            try:
                exclusion = _judged(_COLUMNS[name][0], str(values[row]).strip())
            except ValueError as error:
                cleaning.unclear(name, row, values[row], error)
                exclusion = Reason.NOINDEX, f"the value in its column '{name}' is not understood"
            if exclusion:
                cleaning.batch.leave_out(row, *exclusion)


@lru_cache(maxsize=1 << 10)
def _judged(judge: Callable[[str], Exclusion], text: str) -> Exclusion:
    return judge(computed(text))


def _private(text: str) -> Exclusion:
    return (Reason.EXCLUDED, "its row says that it is private") if clean_bool(text) else None


def _draft(text: str) -> Exclusion:
    return (Reason.DRAFT, "its row says that it is a draft") if clean_bool(text) else None


def _status(text: str) -> Exclusion:
    """A status code, or a word of the user's own. Most words, such as "sold out", hide nothing."""
    if _UNPUBLISHED.search(text):
        return Reason.DRAFT, f"its status is {for_display(text)}"
    if _CODE.match(text):
        return _status_code(text)
    try:
        if clean_bool(text):
            return None
    except ValueError:
        return None
    # Most shops write 0 for a product that is switched off, but some programs for "no error".
    raise ValueError("may mean that it is switched off")


def _status_code(text: str) -> Exclusion:
    if re.match(r"200\b", text):
        return None
    reason = Reason.REDIRECT if re.match(r"3\d\d\b", text) else Reason.MISSING
    return reason, f"its status is {for_display(text)}"


def _why_not_indexable(text: str) -> Exclusion:
    """Neither says that the page is private, as a bare "not indexable" is taken to."""
    for word, reason in (("canonical", Reason.CANONICAL), ("redirect", Reason.REDIRECT)):
        if word in text.lower():
            return reason, "according to its row"
    return None


def _indexable(text: str) -> Exclusion:
    words = {"indexable": "yes", "nonindexable": "no", "notindexable": "no"}
    is_indexable = clean_bool(words.get(re.sub(r"[\W_]", "", text.lower()), text))
    return None if is_indexable else (Reason.NOINDEX, "its row says that it is not indexable")


def _noindex(text: str) -> Exclusion:
    said = {"noindex": "yes", "index": "no"}.get(text.lower(), text)
    return (Reason.NOINDEX, "in its row") if clean_bool(said) else None


def _robots(text: str) -> Exclusion:
    return (Reason.NOINDEX, f"robots is '{text}'") if "noindex" in robots_directives(text) else None


def _content_type(text: str) -> Exclusion:
    return (Reason.SKIPPED, f"it is {for_display(text)}") if _ASSET.match(text) else None


# The first reason wins, so the most exact come first, each with its column names.
_COLUMNS: dict[str, tuple[Callable[[str], Exclusion], tuple[str, ...]]] = {
    "private": (_private, ("private", "isprivate")),
    "draft": (_draft, ("draft", "isdraft")),
    "status_code": (_status_code, ("statuscode", "httpstatus", "httpstatuscode", "responsecode")),
    "status": (_status, ("status",)),
    "why_not_indexable": (_why_not_indexable, ("indexabilitystatus",)),
    "noindex": (_noindex, ("noindex", "isnoindex")),
    "robots": (_robots, ()),
    "meta robots": (_robots, ("metarobots", "metarobots1")),
    "X-Robots-Tag": (_robots, ("xrobotstag", "xrobotstag1")),
    "indexable": (_indexable, ("indexability", "indexable", "isindexablepage")),
    "content_type": (_content_type, ()),
}
EXCLUDING_COLUMNS = {alias: name for name, (_, aliases) in _COLUMNS.items() for alias in aliases}
