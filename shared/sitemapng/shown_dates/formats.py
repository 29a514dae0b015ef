"""Spell a date, for every generator."""

import re
from datetime import datetime
from functools import cache
from html import escape
from importlib.resources import files

from babel.dates import format_date, format_datetime, format_time

from sitemapng.model.date_options import DateOptions
from sitemapng.model.dates import time_zone

CLASS = "git-revision-date-localized-plugin"
_DIRECTIVE = re.compile(r"%([-:]?)([a-zA-Z%])")
# strftime would name these in the system's language.
_NAMES = {"a": "EEE", "A": "EEEE", "b": "MMM", "B": "MMMM", "p": "a", "c": "medium"}
# What strftime does alike on every system.
_NUMBERS = "dfGHIjmMSuUVwWyYzZ%"


def spellings(date: str, locale: str, options: DateOptions) -> dict[str, str]:
    """A date of the sitemap as plain text, under each `type`."""
    moment = _moment(date, options)
    day = format_date(moment, "long", locale)
    # Nobody knows the time of a date that is only a day.
    clock = f" {moment:%H:%M:%S}" if "T" in date else ""
    return {
        "date": day,
        "datetime": day + clock,
        "datetime-timezone": day + (clock and f"{clock} {moment:%Z}"),
        "iso_date": f"{moment:%Y-%m-%d}",
        "iso_datetime": f"{moment:%Y-%m-%d %H:%M:%S}",
        "timeago": day,
        "custom": _DIRECTIVE.sub(lambda each: _field(each, moment, locale), options.custom_format),
    }


def as_html(date: str, locale: str, options: DateOptions) -> dict[str, str]:
    """The same as HTML, and under "" the element that a page shows."""
    html = {kind: escape(text, False) for kind, text in spellings(date, locale, options).items()}
    moment = _moment(date, options).isoformat()
    is_day = "" if "T" in date else " data-day"
    html["timeago"] = (
        f'<span class="timeago" datetime="{moment}" locale="{locale}"{is_day}>{html["date"]}</span>'
    )
    start = f'<span class="{CLASS} {CLASS}-{options.type}" title="{html["datetime-timezone"]}">'
    return html | {"": f"{start}{html[options.type]}</span>"}


@cache
def timeago_script() -> str:
    return files(__package__).joinpath("timeago.js").read_text("utf-8")


def _moment(date: str, options: DateOptions) -> datetime:
    """A day is the same day in every zone."""
    moment, zone = datetime.fromisoformat(date), time_zone(options.timezone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _field(directive: re.Match[str], moment: datetime, locale: str) -> str:
    match directive.groups():
        case "", letter if letter in _NAMES:
            return format_datetime(moment, _NAMES[letter], locale=locale)
        case "", "x":
            return format_date(moment, "short", locale)
        case "", "X":
            return format_time(moment, "medium", locale=locale)
        case "", "e":
            return f"{moment.day:2}"
        case "", letter if letter in _NUMBERS:
            return moment.strftime(f"%{letter}")
        case "-", letter if letter in "dHIjmMS":
            return str(int(moment.strftime(f"%{letter}")))
        case ":", "z":
            return moment.isoformat()[-6:]
    return directive[0]
