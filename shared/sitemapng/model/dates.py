"""Dates as sitemaps spell them: `2024-05-01` or `2024-05-01T09:30:00Z`.

Times are always in UTC, so text order is time order and no time zone changes the bytes.
"""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

_SHAPES = {b"0000-00-00", b"0000-00-00T00:00:00Z"}
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_ISO_DAY = re.compile(r"(\d{4}-\d\d-\d\d|\d{8})(?:Z|[+-]\d\d:?\d\d)?", re.A)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?", re.A)
# A weekday or a time can stand before it.
_YEAR_LAST = re.compile(
    r"(?:\D*\d\d?:[\d:]+(?!\d))?\D*([0-2]?\d|3[01]) ?([-/. ]) ?(\d\d?) ?\2 ?\d\d(?:\d\d)?(?![\d:])",
    re.A,
)
_HAS_ORDER = re.compile(r"^\D*\d{4}\D|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.A | re.I)
# People and JavaScript mean by GMT+2 the opposite of POSIX, which dateutil follows.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?", re.A)
_DAY_NUMBER = re.compile(r"[34]\d{4}(?:[.,]\d+)?", re.A)
# Nothing on the web is older, and 1970-01-01 is how databases spell "no date".
_EARLIEST = "1970-01-02"
_MAX_LENGTH = 100
_FURTHEST_ZONE = timedelta(hours=14)


class AmbiguousDateError(Exception):
    """A date such as 01/02/2024. It is no ValueError, since it must not pass as a warning."""


class Clock:
    """One reading of the time, for a whole run."""

    def __init__(self, now: datetime | None = None) -> None:
        self.now = now or datetime.now(UTC)
        self.stamp = format_time(self.now)
        self._latest_day = (self.now.astimezone(UTC) + _FURTHEST_ZONE).date().isoformat()

    def is_future(self, w3c: str) -> bool:
        """A bare day is not in the future once it has begun somewhere on Earth."""
        return w3c > self.stamp and (len(w3c) > len(_EARLIEST) or w3c > self._latest_day)

    def newest_past(self, *values: object) -> str | None:
        """The newest of a host's own dates that is usable. Scheduled posts are no mistake."""
        usable = []
        for value in filter(None, values):
            # A host makes midnight of a bare day, and nobody stated that time.
            if isinstance(value, datetime) and value.time() == time.min:
                value = value.date()
            try:
                usable.append(parse_date(value))
            except (ValueError, AmbiguousDateError):
                continue
        return max((w3c for w3c in usable if not self.is_future(w3c)), default=None)


def format_time(moment: datetime) -> str:
    """A time with no zone is read as UTC, never in the zone of the machine."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC)
    return datetime.isoformat(moment)[:19] + "Z"


def from_timestamp(seconds: float) -> str:
    return format_time(datetime.fromtimestamp(seconds, UTC))


def are_w3c(dates: Sequence[str]) -> bool:
    """Whether all are dates exactly as we spell them."""
    try:
        shapes = " ".join(dates).encode().translate(_ZEROS).split(b" ")
        return not dates or (
            set(shapes) <= _SHAPES
            and len(shapes) == len(dates)
            and all(map(datetime.fromisoformat, dates))
            and min(dates) >= _EARLIEST
        )
    except (TypeError, ValueError):
        return False


def parse_date(value: object, order: DateOrder | None = None) -> str:
    """Read a date as people and databases spell it."""
    try:
        if isinstance(value, datetime):
            w3c = format_time(value)
        elif isinstance(value, date):
            w3c = value.isoformat()
        else:
            w3c = _parse_text(" ".join(str(value).split()), order)
    except (ValueError, ArithmeticError):
        if _DAY_NUMBER.fullmatch(str(value)):
            raise ValueError("is a spreadsheet's day number: format its column as dates") from None
        raise ValueError("is not a whole date, such as 2024-05-01") from None
    if w3c < _EARLIEST:
        raise ValueError("is too early to be true")
    return w3c


def order_shown_by(value: object) -> DateOrder | None:
    """The order of day and month that a date proves, as 13/02/2024 does."""
    if isinstance(value, str) and (match := _YEAR_LAST.match(value[:_MAX_LENGTH])):
        first, second = int(match[1]), int(match[3])
        if first > 12 >= second:
            return "dmy"
        if second > 12 >= first:
            return "mdy"
    return None


def _parse_text(text: str, order: DateOrder | None) -> str:
    if len(text) > _MAX_LENGTH:
        raise ValueError(text)
    if match := _ISO_DAY.fullmatch(text):
        return date.fromisoformat(match[1]).isoformat()
    if match := _UNIX_TIME.fullmatch(text):
        return from_timestamp(int(match[1]))
    if match := _YEAR_LAST.match(text):
        shown = order_shown_by(text)
        if shown and order and shown != order:
            raise AmbiguousDateError(text)
        # Everyone who writes dates with dots puts the day first.
        order = shown or order or ("dmy" if match[2] == "." else None)
        w3c = _parse_freely(text, day_first=order == "dmy")
        if order is None and int(match[1]) != int(match[3]):
            raise AmbiguousDateError(text)
        return w3c
    try:
        return format_time(datetime.fromisoformat(text))
    except ValueError:
        # Without a leading year or a month's name, the parser would guess the order.
        if not _HAS_ORDER.search(text):
            raise
        return _parse_freely(text, day_first=False)


def _parse_freely(text: str, *, day_first: bool) -> str:
    from dateutil.parser import parse

    text = _NAMED_OFFSET.sub(r" \1", text)
    # The parser fills gaps from a default. Two defaults show what the text did not say.
    one, other = (
        parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 20, 1))
    )
    if one.date() != other.date():
        raise ValueError(text)
    return format_time(one) if one.hour == other.hour else one.date().isoformat()


def _zone_offset(name: str | None, offset: int | None) -> int:
    # A name such as CST means several zones, and must not be looked up on this machine.
    if name and offset is None:
        raise ValueError(name)
    return offset or 0
