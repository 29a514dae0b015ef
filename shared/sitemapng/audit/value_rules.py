"""Validate single values against the protocol, more strictly than rows are cleaned."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

from sitemapng.model.dates import are_w3c, format_time
from sitemapng.model.urls import UrlError, clean_url, is_plain

# A finding's code, and words that follow the name and the value.
ValueFault = tuple[str, str] | None
Judge = Callable[[str], ValueFault]

XML_SPACE = " \t\n\r"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NEEDS_ENCODING = re.compile(r'[ "<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')
_AUTHORITY = re.compile(r"[^/]*//[^/?#]*")
_DAY, _SECONDS = r"\d{4}-\d\d-\d\d", r":\d\d(?:\.\d+)?"
_ZONE = r"Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00)"
_YEAR_OR_MONTH = re.compile(r"[0-9]{4}(-(0[1-9]|1[0-2]))?")
_W3C_DATE = re.compile(rf"{_DAY}(T\d\d:\d\d({_SECONDS})?({_ZONE})?)?", re.A)
_WHOLE_DATE = re.compile(rf"{_DAY}(?:T\d\d:\d\d{_SECONDS}(?:{_ZONE}))?", re.A)
_DECIMAL = re.compile(r"\+?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})", re.A)
_WHOLE_NUMBER = re.compile(r"\+?\d{1,18}", re.A)
_SHORTEST_LOC = 12
_UTC_LENGTH = len("2024-05-01T09:30:00Z")


def read_url(text: str) -> tuple[str | None, ValueFault]:
    """The clean form of a URL, if it has one, and what is wrong with its spelling."""
    text = text.strip(XML_SPACE)
    if is_plain(text) and text[0] != "/":
        return text, None
    if not text:
        return None, ("url-invalid", "is empty")
    if not _SCHEME.match(text):
        return None, ("url-relative", "is not an absolute URL")
    try:
        url = clean_url(text)
    except UrlError as error:
        return None, ("url-invalid", f"is not a usable URL: {error}")
    authority = _AUTHORITY.match(text)
    if authority is None or authority[0].endswith(":"):
        return None, ("url-invalid", "is not a usable URL: its host or port is not valid")
    if match := _NEEDS_ENCODING.search(text, authority.end()):
        return url, ("url-unencoded", f"contains '{match[0]}', which must be percent-encoded")
    if not text.isascii():
        return url, ("url-non-ascii", "contains non-ASCII characters")
    return url, None


def read_locs(texts: list[str]) -> tuple[list[str | None], dict[int, ValueFault]]:
    """`read_url` for the addresses of pages or sitemaps. The faults go by position."""
    found = list(map(_read_loc, texts))
    return [url for url, _ in found], {at: own for at, (_, own) in enumerate(found) if own}


def _read_loc(text: str) -> tuple[str | None, ValueFault]:
    url, fault = read_url(text)
    if url and len(text.strip()) < _SHORTEST_LOC:
        return url, (
            "url-invalid",
            f"is shorter than the {_SHORTEST_LOC} characters that the schema requires",
        )
    if fault is None and "#" in text:
        return url, ("url-fragment", "has a fragment, which search engines drop")
    return url, fault


def url(text: str) -> ValueFault:
    return read_url(text)[1]


def read_date(text: str) -> tuple[str | None, ValueFault]:
    """A date as we spell it, for comparing, or what is wrong with it."""
    text = text.strip(XML_SPACE)
    if not (match := _W3C_DATE.fullmatch(text)):
        if _YEAR_OR_MONTH.fullmatch(text):
            return None, ("date-format", "has no day, which the schema requires")
        return None, ("date-format", "is not a W3C date")
    time, seconds, zone = match.groups()
    if time and not zone:
        return None, ("date-format", "has a time but no time zone")
    try:
        moment = datetime.fromisoformat(text)
        if time and not seconds:
            return format_time(moment), (
                "date-seconds",
                "has no seconds, which the schema requires",
            )
        return (text if len(text) <= _UTC_LENGTH else format_time(moment)), None
    except (ValueError, OverflowError):
        return None, ("date-format", "is not a date that exists")


def are_well_spelt(dates: list[str]) -> bool:
    """Whether `read_date` would find no fault in any."""
    try:
        return are_w3c(dates) or (
            all(map(_WHOLE_DATE.fullmatch, dates)) and all(map(datetime.fromisoformat, dates))
        )
    except ValueError:
        return False


def date(text: str) -> ValueFault:
    return read_date(text)[1]


def anything(text: str) -> ValueFault:
    return None


def matching(code: str, pattern: str, wanted: str) -> Judge:
    matches = re.compile(pattern).fullmatch
    return lambda text: None if matches(text) else (code, f"is not {wanted}")


def one_of(code: str, *choices: str) -> Judge:
    return lambda text: None if text in choices else (code, f"is not one of {', '.join(choices)}")


def words(code: str, longest: int | None = None) -> Judge:
    def judge(text: str) -> ValueFault:
        if not text.strip():
            return code, "is empty"
        if longest and len(text) > longest:
            return code, f"is longer than {longest:,} characters"
        return None

    return judge


def number(code: str, lowest: int, highest: int | None, *, whole: bool = True) -> Judge:
    pattern, noun = (_WHOLE_NUMBER, "a whole number") if whole else (_DECIMAL, "a number")
    span = f"of {lowest} or more" if highest is None else f"from {lowest} to {highest:,}"

    def judge(text: str) -> ValueFault:
        if pattern.fullmatch(text := text.strip(XML_SPACE)):
            value = Decimal(text)
            if value >= lowest and (highest is None or value <= highest):
                return None
        return code, f"is not {noun} {span}"

    return judge
