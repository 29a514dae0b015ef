"""Keep out the rows whose own columns say so, such as `private`, `status` and `robots`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sitemapng.fields import statuses
from sitemapng.fields.columns import Cleaning, filled_rows
from sitemapng.model.batch import Columns
from sitemapng.model.display import for_display
from sitemapng.model.problems import Problems
from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.values import EMPTY_WISHES, clean_bool, computed, is_empty, robots_directives

Exclusion = Objection | None
Judge = Callable[[str], Exclusion]
_ASSET = re.compile(r"(image|font|audio|video)/|.*(css|javascript|json|font)", re.I)
_CODE = re.compile(r"[2-5][0-5]\d\b")
_DATE = re.compile(r"\d{4}|\d\d?[-/.]\d\d?[-/.]\d")
_MAX_NAMED_STATUSES = 10


class _UnknownStatusError(ValueError):
    """The value says neither that its page is public nor that it is not."""


class UnknownStatuses:
    """The values of one source that hid nothing because they are not known."""

    def __init__(self) -> None:
        self._values: dict[str, None] = {}

    def add(self, text: str) -> None:
        if len(self._values) <= _MAX_NAMED_STATUSES:
            self._values[text] = None

    def report(self, problems: Problems, source: str) -> None:
        if not self._values:
            return
        names = [f"'{for_display(text)}'" for text in self._values]
        names[_MAX_NAMED_STATUSES:] = ["and others"] * (len(names) > _MAX_NAMED_STATUSES)
        message = (
            f"these statuses are not known, so they leave no row out: {', '.join(names)}. "
            "To leave such a row out, set its column 'enabled' to false."
        )
        problems.info("unknown-status", message, source)


def apply_exclusions(cleaning: Cleaning, columns: Columns, unknown: UnknownStatuses) -> None:
    """Where only yes or no will do, another word keeps its row out too, with a warning."""
    for name in filter(columns.__contains__, _COLUMNS):
        values: Sequence[Any] = columns[name]
        rows = filled_rows(values, EMPTY_WISHES)
        if name == "content_type" and "status_code" not in columns:
            # Only a crawler lists a site's scripts and images among its pages.
            status = columns.get("status")
            rows = [row for row in rows if _CODE.match(str(status[row]))] if status else ()
        texts = [str(values[row]) for row in rows]
        # Beside a status code, a crawler's status is only that code in words.
        is_phrase = name == "status" and "status_code" in columns
        verdicts = _verdicts(_COLUMNS[name][0], texts, UnknownStatuses() if is_phrase else unknown)
        for row, text in zip(rows, texts, strict=True) if verdicts else ():
            verdict = verdicts.get(text)
            if isinstance(verdict, ValueError):
                cleaning.unclear(name, row, values[row], verdict)
                verdict = Reason.NOINDEX, f"the value in its column '{name}' is not understood"
            if verdict:
                cleaning.batch.leave_out(row, *verdict)


def _verdicts(
    judge: Judge, texts: list[str], unknown: UnknownStatuses
) -> dict[str, Objection | ValueError]:
    """For the values that keep a row out. A column repeats a few, so each is judged once."""
    verdicts: dict[str, Objection | ValueError] = {}
    for text in dict.fromkeys(texts):
        try:
            if exclusion := judge(computed(text.strip())):
                verdicts[text] = exclusion
        except _UnknownStatusError:
            if not is_empty(text):
                unknown.add(text.strip())
        except ValueError as error:
            verdicts[text] = error
    return verdicts


def _private(text: str) -> Exclusion:
    return (Reason.EXCLUDED, "its row says that it is private") if clean_bool(text) else None


def _draft(text: str) -> Exclusion:
    return (Reason.DRAFT, "its row says that it is a draft") if clean_bool(text) else None


def _status(text: str) -> Exclusion:
    """A status code, or a word of the user's own. Most words, such as "sold out", hide nothing."""
    if (is_public := statuses.is_public(text)) is not None:
        return None if is_public else (Reason.DRAFT, f"its status is {for_display(text)}")
    if _CODE.match(text):
        return _status_code(text)
    if _yes_or_no(text):
        return None
    # Most shops write 0 for a product that is switched off, but some programs for "no error".
    raise ValueError("may mean that it is switched off")


def _shown(column: str, also_no: tuple[str, ...], text: str) -> Exclusion:
    """A column that holds yes, no or a status. One named `published` can hold dates instead."""
    if _DATE.match(text):
        return None
    is_public = False if text.removesuffix(".0") in also_no else statuses.is_public(text)
    if is_public or (is_public is None and _yes_or_no(text)):
        return None
    return Reason.DRAFT, f"its column '{column}' says {for_display(text)}"


def _withdrawn(column: str, text: str) -> Exclusion:
    if not _yes_or_no(text):
        return None
    return Reason.DRAFT, f"its column '{column}' says {for_display(text)}"


def _yes_or_no(text: str) -> bool:
    try:
        return clean_bool(text)
    except ValueError:
        raise _UnknownStatusError from None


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


# Each has the values that mean no only there: a draft in WooCommerce, Joomla's trash, and a
# disabled product in Magento. An export can have several of these columns.
_SHOWN: dict[str, tuple[str, ...]] = {
    "published": ("-1", "-2"),
    "product_online": ("2",),
    **dict.fromkeys(("is_published", "active", "is_active", "public", "is_public"), ()),
    **dict.fromkeys(("visibility", "visible", "is_visible", "product_visible"), ()),
    **dict.fromkeys(("post_status", "publish_status", "publication_status"), ()),
    "moderation_state": (),
}
_WITHDRAWN = ("hidden", "is_hidden", "deleted", "is_deleted", "archived", "is_archived")
# The first reason wins, so the most exact come first, each with its column names.
_COLUMNS: dict[str, tuple[Judge, tuple[str, ...]]] = {
    "private": (_private, ("private", "isprivate")),
    "draft": (_draft, ("draft", "isdraft")),
    "status_code": (_status_code, ("statuscode", "httpstatus", "httpstatuscode", "responsecode")),
    "status": (_status, ("status",)),
    **{
        name: (partial(_shown, name, also_no), (name.replace("_", ""),))
        for name, also_no in _SHOWN.items()
    },
    **{name: (partial(_withdrawn, name), (name.replace("_", ""),)) for name in _WITHDRAWN},
    "why_not_indexable": (_why_not_indexable, ("indexabilitystatus",)),
    "noindex": (_noindex, ("noindex", "isnoindex")),
    "robots": (_robots, ()),
    "meta robots": (_robots, ("metarobots", "metarobots1")),
    "X-Robots-Tag": (_robots, ("xrobotstag", "xrobotstag1")),
    "indexable": (_indexable, ("indexability", "indexable", "isindexablepage")),
    "content_type": (_content_type, ()),
}
EXCLUDING_COLUMNS = {alias: name for name, (_, aliases) in _COLUMNS.items() for alias in aliases}
# These stand in cells as often as in a header.
STATUS_WORDS = frozenset((*_SHOWN, *_WITHDRAWN))
