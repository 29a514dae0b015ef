"""Keep out the rows whose own columns say so, such as `private`, `status` and `robots`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sitemapng.collect.columns import NO_WISH, filled_rows
from sitemapng.collect.remarks import Remarks
from sitemapng.model.batch import Batch, Columns
from sitemapng.model.reasons import Reason
from sitemapng.model.regexes import lazy_regex
from sitemapng.model.showing import for_display
from sitemapng.model.values import clean_bool, computed, robots_directives

Verdict = tuple[Reason, str] | None
_ASSET = lazy_regex(r"(image|font|audio|video)/|.*(css|javascript|json|font)", re.I)
_CODE = re.compile(r"[2-5][0-5]\d\b")
_UNPUBLISHED = re.compile(r"\b(private|draft|hidden|unpublished|deleted|trash)\b", re.I)


def apply_verdicts(batch: Batch, columns: Columns, remarks: Remarks) -> None:
    """A word that is neither yes nor no keeps its row out too, with a warning."""
    for name in filter(columns.__contains__, _JUDGES):
        values: Sequence[Any] = columns[name]
        rows = filled_rows(values, NO_WISH)
        if name == "content_type" and "status_code" not in columns:
            # Only a crawler lists a site's scripts and images among its pages.
            status = columns.get("status")
            rows = [row for row in rows if _CODE.match(str(status[row]))] if status else ()
        for row in rows:
            try:
                verdict = _judged(_JUDGES[name], str(values[row]).strip())
            except ValueError as error:
                remarks.unclear(name, row, values[row], error)
                verdict = Reason.NOINDEX, f"the value in its column '{name}' is not understood"
            if verdict:
                batch.leave_out(row, *verdict)


@lru_cache(maxsize=1 << 10)
def _judged(judge: Callable[[str], Verdict], text: str) -> Verdict:
    return judge(computed(text))


def _private(text: str) -> Verdict:
    return (Reason.EXCLUDED, "its row says that it is private") if clean_bool(text) else None


def _draft(text: str) -> Verdict:
    return (Reason.DRAFT, "its row says that it is a draft") if clean_bool(text) else None


def _status(text: str) -> Verdict:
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


def _status_code(text: str) -> Verdict:
    if re.match(r"200\b", text):
        return None
    reason = Reason.REDIRECT if re.match(r"3\d\d\b", text) else Reason.MISSING
    return reason, f"its status is {for_display(text)}"


def _why_not_indexable(text: str) -> Verdict:
    """Neither says that the page is private, as a bare "not indexable" is taken to."""
    for word, reason in (("canonical", Reason.CANONICAL), ("redirect", Reason.REDIRECT)):
        if word in text.lower():
            return reason, "according to its row"
    return None


def _indexable(text: str) -> Verdict:
    words = {"indexable": "yes", "nonindexable": "no", "notindexable": "no"}
    is_indexable = clean_bool(words.get(re.sub(r"[\W_]", "", text.lower()), text))
    return None if is_indexable else (Reason.NOINDEX, "its row says that it is not indexable")


def _noindex(text: str) -> Verdict:
    said = {"noindex": "yes", "index": "no"}.get(text.lower(), text)
    return (Reason.NOINDEX, "in its row") if clean_bool(said) else None


def _robots(text: str) -> Verdict:
    return (Reason.NOINDEX, f"robots is '{text}'") if "noindex" in robots_directives(text) else None


def _content_type(text: str) -> Verdict:
    return (Reason.SKIPPED, f"it is {for_display(text)}") if _ASSET.match(text) else None


# The first reason stands, so the most exact come first.
_JUDGES: dict[str, Callable[[str], Verdict]] = {
    "private": _private,
    "draft": _draft,
    "status_code": _status_code,
    "status": _status,
    "why_not_indexable": _why_not_indexable,
    "noindex": _noindex,
    "robots": _robots,
    "meta robots": _robots,
    "X-Robots-Tag": _robots,
    "indexable": _indexable,
    "content_type": _content_type,
}
