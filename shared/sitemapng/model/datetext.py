"""What the text of a date can mean. Where day, month and year can swap, it has several readings."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MAX_LENGTH = 100
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*\.?"
_ISO_DAY = re.compile(r"(\d{4}-\d\d-\d\d|\d{8}|\d{4}-W\d\d-\d)(?:Z|[+-]\d\d:?\d\d)?", re.A)
_ISO_TIME = re.compile(r"\d{4}-?W?\d\d-?\d\d?[Tt ]\d\d[\d:.,]*(Z| ?[+-][\d:]+)?", re.A)
_DIGITS_ONLY = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})", re.A)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?", re.A)
# After a sign, as in 5 PM+02:00, it can be a zone.
_TIME = re.compile(
    r"(?<![\d:+-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\b\.?)?", re.A | re.I
)
# A weekday or a time can stand before it.
_THREE_NUMBERS = re.compile(
    r"(?:\D*00:00)?\D*(?P<day>(\d\d?) ?([-/. ]) ?(\d\d?) ?\3 ?(\d{4}|\d\d?))(?![\d:])", re.A
)
# Reading these by pattern spares each day the general parser, which takes a hundred times as long.
_PLAIN_DAYS = (
    r"(?<![\d:])(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)(?![\d:])",
    rf"(?<![\d:])(?P<d>\d\d?)[ -]{_MONTH}[ -](?P<y>\d{{4}})(?![\d:])",
    rf"\b{_MONTH} (?P<d>\d\d?),? (?P<y>\d{{4}})(?![\d:])",
)
_HAS_ORDER = re.compile(rf"^\D*\d{{4}}\D|{'|'.join(_MONTHS)}", re.A | re.I)
# People and JavaScript mean by GMT+2 the opposite of POSIX, which dateutil follows.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?", re.A)
_NO_TIME = timedelta()
_SOME_DAY = date(2000, 1, 2)


class Readings(Struct, frozen=True, eq=False):
    """The day, or the start of the day, that a text means in each order that fits it."""

    by_order: dict[DateOrder, date]
    # What people who write this way mean, if nothing shows otherwise.
    customary: tuple[DateOrder, ...] = ORDERS


def read_text(text: str) -> date | tuple[Readings, timedelta]:
    """A day or a time. Many rows share a day, so its readings come apart from the time of day."""
    text = text.strip()
    if len(text) > _MAX_LENGTH:
        raise ValueError(text)
    if text[:4].isdigit() and (moment := _read_standard(text)):
        return moment
    if ":" not in text or not (match := _TIME.search(text)):
        return _readings(text), _NO_TIME
    hours, minutes, seconds, half = match.groups("0")
    hour, minute, second = int(hours), int(minutes), int(seconds)
    if hour > (23 if half == "0" else 12) or minute > 59 or second > 59:
        raise ValueError(text)
    if half != "0":
        hour = hour % 12 + (12 if half in "pP" else 0)
    readings = _readings(f"{text[: match.start()]}00:00{text[match.end() :]}")
    return readings, timedelta(0, hour * 3600 + minute * 60 + second)


def _read_standard(text: str) -> date | None:
    if match := _ISO_DAY.fullmatch(text):
        return date.fromisoformat(match[1])
    with suppress(ValueError):
        if _ISO_TIME.fullmatch(text):
            return datetime.fromisoformat(text)
        if match := _DIGITS_ONLY.fullmatch(text):
            return datetime.fromisoformat(f"{match[1]}T{match[2]}")
    if not _DIGITS_ONLY.fullmatch(text) and (match := _UNIX_TIME.fullmatch(text)):
        return datetime.fromtimestamp(int(match[1]), UTC)
    return None


@lru_cache(maxsize=1 << 15)
def _readings(text: str) -> Readings:
    text = " ".join(text.split())
    if match := _THREE_NUMBERS.match(text):
        return _readings_of_numbers(match, text[: match.start("day")] + text[match.end() :])
    for pattern in _PLAIN_DAYS:
        if match := re.search(pattern, text, re.A | re.I):
            month = match["m"].lower()
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            start = _time_and_zone(f"{text[: match.start()]} {text[match.end() :]}")
            return Readings(
                dict.fromkeys(ORDERS, start.replace(int(match["y"]), number, int(match["d"])))
            )
    # Without a leading year or a month's name, the parser would guess the order.
    if not _HAS_ORDER.search(text):
        raise ValueError(text)
    return Readings(dict.fromkeys(ORDERS, _parse_freely(text)))


def _readings_of_numbers(match: re.Match[str], rest: str) -> Readings:
    _, first, separator, second, third = match.groups()
    start = _time_and_zone(rest)
    by_order: dict[DateOrder, date] = {}
    for order in ORDERS:
        year, month, day = ((first, second, third)[order.index(part)] for part in "ymd")
        century = 0 if len(year) == 4 else 2000 if year < "70" else 1900
        if len(year) > 1 and len(day) < 4:
            with suppress(ValueError):
                by_order[order] = start.replace(century + int(year), int(month), int(day))
    if not by_order:
        raise ValueError(match[0])
    customs: dict[str, tuple[DateOrder, ...]] = {".": ("dmy",), "/": ("dmy", "mdy")}
    return Readings(by_order, customs.get(separator, ORDERS))


@lru_cache(maxsize=1 << 10)
def _time_and_zone(rest: str) -> date:
    """What stands around a day: a weekday, a time, a zone."""
    start = _parse_freely(f"{_SOME_DAY} {rest}") if rest.strip() else _SOME_DAY
    if start.toordinal() != _SOME_DAY.toordinal():
        raise ValueError(rest)
    return start


def _parse_freely(text: str) -> date:
    from dateutil.parser import parse

    text = _NAMED_OFFSET.sub(r" \1", text)
    # The parser fills gaps from a default. Two defaults show what the text did not say.
    one, other = (
        parse(text, default=default, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 20, 1))
    )
    if one.date() != other.date():
        raise ValueError(text)
    if one.hour != other.hour:
        return one.date()
    offset = one.utcoffset()
    return one if offset is None else one.replace(tzinfo=timezone(offset) if offset else UTC)


def _zone_offset(name: str | None, offset: int | None) -> Any:
    # A name such as CST means several zones, and must not be looked up on this machine.
    if name and offset is None:
        raise ValueError(name)
    return offset
