"""Dates as sitemaps spell them: `2024-05-01` or `2024-05-01T09:30:00Z`.

Times are always in UTC, so text order is time order and no time zone changes the bytes.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from msgspec import to_builtins

from sitemapng.model.datetext import ORDERS, DateOrder, Readings, read_text

_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_DAY_SHAPE = b"0000-00-00"
_TIME_SHAPE = re.compile(rb"0000-00-00[T ]00:00(:00(\.0+)?)?(Z|[+-]00(:?00)?)?")
_DAY_NUMBER = re.compile(r"[34]\d{4}(?:[.,]\d+)?", re.A)
# Nothing on the web is older, and 1970-01-01 is how databases spell "no date".
_EARLIEST = "1970-01-02"
_FURTHEST_ZONE = timedelta(hours=14)
# Reject an order that puts this many days over a year ahead, if another order does not.
_ENOUGH_DOUBTS = 5


class AmbiguousDateError(Exception):
    """A date such as 01/02/2024. It is no ValueError, since it must not pass as a warning."""

    def __init__(self, text: object, cause: str, *, may_settle: bool) -> None:
        super().__init__(f"the date '{text}' {cause}")
        self.may_settle = may_settle


class Clock:
    """One reading of the time, for a whole run.

    A provider's clock also has the `zone` and the `order` for its dates that do not show theirs.
    """

    def __init__(
        self,
        now: datetime | None = None,
        zone: tzinfo | None = None,
        order: DateOrder | None = None,
    ) -> None:
        self.now = now or datetime.now(UTC)
        self.zone = zone
        self.order = order
        self.stamp = format_time(self.now)
        self._latest_day = (self.now.astimezone(UTC) + _FURTHEST_ZONE).date().isoformat()

    def is_future(self, w3c: str) -> bool:
        """A bare day is not in the future once it has begun somewhere on Earth."""
        return w3c > self.stamp and (len(w3c) > len(_EARLIEST) or w3c > self._latest_day)

    def may_be_local_time(self, w3c: str) -> bool:
        """Whether a time is in the future only because its zone is not known."""
        latest = format_time(self.now + _FURTHEST_ZONE)
        return self.zone is None and len(w3c) > len(_EARLIEST) and w3c <= latest

    def newest_past(self, *values: object) -> str | None:
        """The newest of a host's own dates that is usable. Scheduled posts are no mistake."""
        usable = []
        for value in filter(None, values):
            # A host makes midnight of a bare day, and nobody stated that time.
            if isinstance(value, datetime) and value.time() == time.min:
                value = value.date()
            try:
                usable.append(parse_date(value, self))
            except (ValueError, AmbiguousDateError):
                continue
        return max((w3c for w3c in usable if not self.is_future(w3c)), default=None)


class DateReader:
    """Reads the dates of one table, which all have one order of day, month and year."""

    def __init__(self, clock: Clock | None = None) -> None:
        order = clock and clock.order
        self._orders: set[DateOrder] = {order} if order else set(ORDERS)
        self._clock = clock
        self._is_final = False
        self._doubts: defaultdict[DateOrder, set[date]] = defaultdict(set)
        self._decided: dict[Readings, date] = {}

    def stop_waiting(self) -> None:
        """From now on, use the customary order for dates that are still ambiguous."""
        self._is_final = True

    def read(self, values: Sequence[Any]) -> list[str]:
        """Dates as people and databases spell them. One that cannot be read fails all."""
        zone = self._clock and self._clock.zone
        try:
            moments: list[Any] = _standard_moments(values) or list(map(self._moment, values))
            in_utc = [
                moment
                if type(moment) is date or (moment.tzinfo or zone or UTC) is UTC
                else (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
                for moment in moments
            ]
        except (ValueError, ArithmeticError):
            if _DAY_NUMBER.fullmatch(str(values[0])):
                raise ValueError(
                    "is a spreadsheet's day number (format its column as dates)"
                ) from None
            raise ValueError("must be a full date such as 2024-05-01") from None
        w3c = [text if len(text) in (10, 20) else text[:19] + "Z" for text in to_builtins(in_utc)]
        if min(w3c, default=_EARLIEST) < _EARLIEST:
            raise ValueError("is too early to be a real date")
        return w3c

    def _moment(self, value: object) -> date:
        if isinstance(value, datetime):
            return value if type(value) is datetime else datetime.combine(value, value.timetz())
        if isinstance(value, date):
            return date.fromordinal(value.toordinal())
        if isinstance(found := read_text(str(value)), date):
            return found
        readings, time_of_day = found
        return (self._decided.get(readings) or self._decide(readings, value)) + time_of_day

    def _decide(self, readings: Readings, value: object) -> date:
        by_order = readings.by_order
        if not (orders := self._orders & by_order.keys()):
            known = " or ".join(sorted(self._orders))
            cause = f"is not in the same order ({known}) as the other dates"
            raise AmbiguousDateError(value, cause, may_settle=False)
        if len({by_order[order] for order in orders}) > 1:
            orders = self._likely(orders, readings)
        self._orders = orders
        if len(moments := {by_order[order] for order in orders}) > 1:
            firsts = {"d": "day", "m": "month", "y": "year"}
            cause = "could be " + " or ".join(f"{firsts[o[0]]} first" for o in sorted(orders))
            raise AmbiguousDateError(value, cause, may_settle=not self._is_final)
        self._decided[readings] = moment = moments.pop()
        return moment

    def _likely(self, orders: set[DateOrder], readings: Readings) -> set[DateOrder]:
        """With two digits for the year, hardly any date is impossible, but many are far ahead."""
        next_year = (self._clock or Clock()).now.year + 1
        for order in orders:
            if readings.by_order[order].year > next_year:
                self._doubts[order].add(readings.by_order[order])
        doubts = {order: len(self._doubts[order]) for order in orders}
        allowed = min(doubts.values()) + (0 if self._is_final else _ENOUGH_DOUBTS - 1)
        likely = {order for order in orders if doubts[order] <= allowed}
        return (self._is_final and likely.intersection(readings.customary)) or likely


def parse_date(value: object, clock: Clock | None = None) -> str:
    """Read one date, with no other to tell its order."""
    reader = DateReader(clock)
    reader.stop_waiting()
    return reader.read([value])[0]


def format_time(moment: datetime) -> str:
    """A time with no zone is read as UTC, never in the zone of the machine."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC)
    return datetime.isoformat(moment)[:19] + "Z"


def to_timestamp(w3c: str) -> float:
    return datetime.fromisoformat(w3c).replace(tzinfo=UTC).timestamp()


def from_timestamp(seconds: float) -> str:
    return format_time(datetime.fromtimestamp(seconds, UTC))


def are_w3c(dates: Sequence[str]) -> bool:
    """Whether all are dates exactly as we spell them."""
    try:
        return not dates or (
            _shapes(dates) <= {_DAY_SHAPE, b"0000-00-00T00:00:00Z"}
            and all(map(datetime.fromisoformat, dates))
            and min(dates) >= _EARLIEST
        )
    except ValueError:
        return False


def time_zone(name: str) -> tzinfo:
    """A zone by its name in the IANA database, or a fixed offset such as +02:00."""
    from zoneinfo import ZoneInfo

    try:
        if name.startswith(("+", "-")):
            return time.fromisoformat("00:00" + name).tzinfo or UTC
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("must be a time zone such as Europe/Berlin or +02:00") from None


def _shapes(values: Sequence[Any]) -> set[bytes]:
    """The texts with a 0 for each digit. A column has few shapes, so each is looked at once."""
    try:
        shapes = "\n".join([*values, ""]).encode().translate(_ZEROS)
    except (TypeError, UnicodeError):
        return {b""}
    first = shapes[: shapes.find(b"\n") + 1]
    return {first[:-1]} if shapes == first * len(values) else set(shapes.split(b"\n")[:-1])


def _standard_moments(values: Sequence[Any]) -> list[date] | None:
    """A column of ISO 8601, as databases and programs write it, is parsed without leaving C."""
    shapes = _shapes(values)
    if shapes == {_DAY_SHAPE}:
        return list(map(date.fromisoformat, values))
    if all(map(_TIME_SHAPE.fullmatch, shapes)):
        return list(map(datetime.fromisoformat, values))
    return None
