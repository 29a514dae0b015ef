"""Judge single values by the protocol. Unlike the readers of rows, these forgive nothing."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

from sitemapng.model.dates import format_time
from sitemapng.model.urls import UrlError, clean_url

# A finding's code, and words that follow the name and the value.
Verdict = tuple[str, str] | None
Judge = Callable[[str], Verdict]

XML_SPACE = " \t\n\r"
_is_plain_url = re.compile(
    r"https?://(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,63}/[-\w.~/]{0,1400}", re.A
).fullmatch
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NEEDS_ENCODING = re.compile(r'[ "<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')
_AUTHORITY = re.compile(r"[^/]*//[^/?#]*")
_W3C_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(?:\.\d+)?(Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?)?", re.A
)
_DECIMAL = re.compile(r"\+?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})", re.A)
_WHOLE_NUMBER = re.compile(r"\+?\d{1,18}", re.A)
_SHORTEST_LOC = 12
_UTC_LENGTH = len("2024-05-01T09:30:00Z")


def read_url(text: str) -> tuple[str | None, Verdict]:
    """The clean form of a URL, if it has one, and what is wrong with its spelling."""
    if _is_plain_url(text) and "/." not in text:
        return text, None
    text = text.strip(XML_SPACE)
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
        return url, ("url-unencoded", f"holds a bare '{match[0]}'")
    if not text.isascii():
        return url, ("url-non-ascii", "holds characters outside ASCII")
    return url, None


def read_loc(text: str) -> tuple[str | None, Verdict]:
    """`read_url` for the address of a page or a sitemap."""
    url, verdict = read_url(text)
    if url and len(text.strip()) < _SHORTEST_LOC:
        return url, ("url-invalid", f"is shorter than the schema's {_SHORTEST_LOC} characters")
    if verdict is None and "#" in text:
        return url, ("url-fragment", "has a fragment, which search engines drop")
    return url, verdict


def url(text: str) -> Verdict:
    return read_url(text)[1]


def read_date(text: str) -> tuple[str | None, Verdict]:
    """A date as we spell it, for comparing, or what is wrong with it."""
    text = text.strip(XML_SPACE)
    if not (match := _W3C_DATE.fullmatch(text)):
        return None, ("date-format", "is not a W3C date")
    if match[1] and not match[2]:
        return None, ("date-format", "has a time but no zone")
    try:
        moment = datetime.fromisoformat(text)
        return (text if len(text) <= _UTC_LENGTH else format_time(moment)), None
    except (ValueError, OverflowError):
        return None, ("date-format", "is not in the calendar")


def date(text: str) -> Verdict:
    return read_date(text)[1]


def anything(text: str) -> Verdict:
    return None


def matching(code: str, pattern: str, wanted: str) -> Judge:
    matches = re.compile(pattern).fullmatch
    return lambda text: None if matches(text) else (code, f"is not {wanted}")


def one_of(code: str, *choices: str) -> Judge:
    return lambda text: None if text in choices else (code, f"is not one of {', '.join(choices)}")


def words(code: str, longest: int | None = None) -> Judge:
    def judge(text: str) -> Verdict:
        if not text.strip():
            return code, "is empty"
        if longest and len(text) > longest:
            return code, f"is longer than {longest:,} characters"
        return None

    return judge


def number(code: str, lowest: int, highest: int | None, *, whole: bool = True) -> Judge:
    pattern, noun = (_WHOLE_NUMBER, "a whole number") if whole else (_DECIMAL, "a number")
    span = f"of {lowest} or more" if highest is None else f"from {lowest} to {highest:,}"

    def judge(text: str) -> Verdict:
        if pattern.fullmatch(text := text.strip(XML_SPACE)):
            value = Decimal(text)
            if value >= lowest and (highest is None or value <= highest):
                return None
        return code, f"is not {noun} {span}"

    return judge
