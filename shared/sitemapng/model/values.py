"""Parse single values as people type them. Error messages are worded to follow the value's name."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sitemapng.model.display import for_display
from sitemapng.model.entry import CHANGEFREQS

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SECTION = re.compile(r"[a-z0-9_]+(-[a-z0-9_]+)*")
_WHOLE_NUMBER = re.compile(r"(\d{1,19}|\d{1,3}(?:[, \xa0\u202f']\d{3}){1,5})(?:[.,]0{1,2})?", re.A)
_ROBOTS_SEPARATOR = re.compile(r"[\s,;]+")
_ROBOTS_SETTING = re.compile(r"max-[a-z-]{1,20}\s*:\s*[^\s,;]*")
# Spreadsheets write these in their user's language, and pandas as 1.0 and 0.0.
_TRUE = re.compile(r"1(\.0+)?|[tyx]|true|yes|on|enabled|wahr|ja|vrai|oui|verdadei?ro|vero|waar")
_FALSE = re.compile(r"0(\.0+)?|[fn]|false|no|off|disabled|falsch|nein|faux|non|falso|onwaar")
# What exports write for an empty cell, even where it would pass as a name.
PLACEHOLDERS = frozenset({"-", "NULL", "N/A", "n/a", "#N/A", "NaN", "\\N"})
EMPTY_CELLS = PLACEHOLDERS | {"", "0000-00-00", "0000-00-00 00:00:00"}
# In a column that can keep a row out, a failed lookup is not an empty cell.
EMPTY_WISHES = EMPTY_CELLS - {"#N/A"}
_EMPTY = re.compile(r"|-|null|none|#?n/a|nan|nat|<na>|\\n|(0000-00-00|0001-01-01).*", re.I)
# A spreadsheet's cell that failed, such as #N/A or #REF!, or a formula that was never computed.
_FAILED_CELL = re.compile(r"#[A-Z][A-Z/0_]+[!?]?|=.+")
# The names of the meta tags that speak to the search engines.
ROBOT_NAMES = ("robots", "googlebot", "bingbot")
_MAX_INTEGER = 2**63 - 1
_MAX_SECTION_LENGTH = 64


def with_value(problem: object, value: object) -> str:
    """The message with the value added, for a log. A form shows the value already."""
    if isinstance(value, dict | list | tuple):
        return str(problem)
    shown = f"'{for_display(value)}'"
    return f"{problem}, not {shown}" if states_rule(problem) else f"{shown} {problem}"


def states_rule(problem: object) -> bool:
    """Whether it says what a good value is, rather than what is wrong with this one."""
    return str(problem).startswith("must ")


def is_empty(value: object) -> bool:
    """Whether an unreadable value is just some program's spelling of an empty cell."""
    return bool(_EMPTY.fullmatch(str(value).strip()))


def clean_text(value: object) -> str:
    """One line of text that XML can hold."""
    if type(value) is not str and isinstance(value, dict | list | tuple | bytes):
        raise ValueError("must be text")
    text = str(value)
    return " ".join((text if text.isprintable() else _NOT_IN_XML.sub(" ", text)).split())


def computed(text: str) -> str:
    """For a cell that can keep its row out, where a failure must not pass for an empty cell."""
    if _FAILED_CELL.fullmatch(text):
        raise ValueError("is an error, or a formula with no saved value")
    return text


def clean_bool(value: object) -> bool:
    text = computed(str(value).strip()).lower()
    if _TRUE.fullmatch(text):
        return True
    if _FALSE.fullmatch(text):
        return False
    raise ValueError("must be true or false")


def clean_count(value: object) -> int:
    if type(value) is not int:
        if not (match := _WHOLE_NUMBER.fullmatch(str(value).strip())):
            raise ValueError("must be a whole number")
        value = int(re.sub(r"\D", "", match[1]))
    if not 0 <= value <= _MAX_INTEGER:
        raise ValueError("must be between 0 and 2^63 - 1")
    return value


def clean_ids(values: Sequence[Any]) -> list[int]:
    types = set(map(type, values))
    is_plain = types == {int} or (types == {str} and "".join(values).isdecimal())
    ids = list(map(int if is_plain else clean_count, values))
    if not 1 <= min(ids) <= max(ids) <= _MAX_INTEGER:
        raise ValueError("must be 1 or more" if min(ids) < 1 else "must be below 2^63")
    return ids


def clean_number(value: object, highest: int) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        number = float(Decimal(text[:-1]) / 100 if text.endswith("%") else text)
    except (ValueError, ArithmeticError):
        number = -1
    if not 0 <= number <= highest:
        raise ValueError(f"must be between 0 and {highest}")
    return abs(round(number, 3))


def clean_priority(value: object) -> float:
    return clean_number(value, 1)


def clean_changefreq(value: object) -> str:
    if (text := str(value).strip().lower()) not in CHANGEFREQS:
        raise ValueError(f"must be one of {', '.join(CHANGEFREQS)}")
    return text


def clean_section(value: object) -> str:
    """A section's name is part of a file's name, on file systems that ignore case too."""
    name = "-".join(clean_text(value).lower().split())
    if len(name) > _MAX_SECTION_LENGTH or not _SECTION.fullmatch(name):
        raise ValueError(
            f"must be named with up to {_MAX_SECTION_LENGTH} ASCII letters, digits, underscores "
            "and single hyphens"
        )
    return name


def clean_robots(value: object) -> str:
    words = value if isinstance(value, list | tuple) else [value]
    return ", ".join(map(clean_text, words))


def robots_directives(value: object) -> set[str]:
    """The words of a robots meta tag or header. `max-image-preview: none` is not `none`."""
    words = set(_ROBOTS_SEPARATOR.split(_ROBOTS_SETTING.sub("", str(value).lower())))
    return words | {"noindex", "nofollow"} if "none" in words else words
