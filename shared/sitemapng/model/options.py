"""Check a table of options against a class of settings. Each error knows its option's path."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import FieldInfo

from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.model.values import states_rule, with_value

_T = TypeVar("_T")
BACKSLASH_ADVICE = "Put text that holds a backslash in single quotes."
_TYPE_WORDS = {
    "str": "text", "bool": "true or false", "int": "a whole number", "float": "a number",
    "array": "a list", "object": "a table of names and values",
}  # fmt: skip
_SIGN_WORDS = {
    ", got ": ", not ", "of length": "with a length", " >= ": " of at least ",
    " <= ": " of at most ", " > ": " above ", " < ": " below ",
}  # fmt: skip


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base class of the options and of every plugin: each field is one option."""


class OptionError(SitemapError, ValueError):
    """A bad option. `problem` continues a sentence that starts with the option's name."""

    def __init__(self, path: str, problem: str, value: object = None) -> None:
        said = problem if value is None else with_value(problem, value)
        super().__init__(f"option '{path}' {said}" if path else f"the options {said}")
        self.path = path
        self.problem = problem
        self.value = value


def check(option: str, reader: Callable[[Any], object], value: object) -> None:
    """For `__post_init__`: say which option holds a value that `reader` refuses."""
    try:
        if value is not None:
            reader(value)
    except (ValueError, re.error, OverflowError, RecursionError) as error:
        # Quote the one bad item, not the whole list.
        for item in value if isinstance(value, list) else ():
            check(option, reader, item)
        if states_rule(error):
            raise OptionError(option, str(error), value) from None
        # Value readers omit the option's name from their messages.
        cause = f"it {error}" if str(error).startswith("is ") else error
        if isinstance(error, re.error):
            cause = f"it is not valid regular expression syntax ({error})"
        raise OptionError(option, f"cannot be '{for_display(value)}': {cause}") from None


def percent(value: object) -> float:
    """A share as people write it: 10% or 10."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(%?)", str(value).strip(), re.A)
    if not match or (share := float(match[1])) > 100:
        raise ValueError("must be a percentage between 0% and 100%")
    if 0 < share < 1 and not match[2]:
        raise ValueError(f"{value} could mean {value}% or {100 * share:g}%. Add the % sign")
    return share


def read_settings(
    options: object,
    kind: type[_T],
    folder: Path,
    path: str = "",
    *,
    beside: Iterable[str] = (),
    general: Iterable[str] = (),
) -> _T:
    """Build `kind` from the table at `path`. Its own paths are relative to `folder`.

    For hints only: `beside` are further names of that table, and `general` those of the top one.
    """
    if not isinstance(options, Mapping):
        raise OptionError(path, "must be a table of names and values")
    fields = _fields_of(kind)  # type: ignore[arg-type]
    values = {}
    for name, value in options.items():
        if name not in fields:
            if advice := getattr(kind, "needless", {}).get(name):
                raise OptionError(_joined(path, name), f"is not needed. {advice}")
            advice = suggest(name, [*fields, *beside])
            # In TOML, a line that is added at the end belongs to the last table.
            if name in general:
                advice = (
                    f"If you mean the general option '{name}', move it to the top level of the "
                    f"options. {advice}"
                )
            raise OptionError(_joined(path, for_display(name)), f"is not known. {advice}")
        # In YAML a key with nothing after it is None, and means the default.
        if value is not None:
            field = fields[name]
            values[field.name] = _read(value, field.type, folder, _joined(path, name), general)
    for name, field in fields.items():
        if field.required and field.name not in values:
            raise OptionError(_joined(path, name), "is required")
    try:
        return kind(**values)
    except OptionError as error:
        raise OptionError(_joined(path, error.path), error.problem, error.value) from None
    except (ValueError, TypeError) as error:
        raise OptionError(path, f"is not valid: {error}") from None


@cache
def _fields_of(kind: type[Struct]) -> dict[str, FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _read(value: object, wanted: Any, folder: Path, path: str, general: Iterable[str]) -> Any:
    bare = _bare(wanted)
    # An option that is a table or something else, such as `show_dates`.
    if get_origin(bare) in (Union, UnionType) and isinstance(value, Mapping):
        bare = next(filter(_is_table, get_args(bare)), bare)
    if _is_table(bare):
        return read_settings(value, bare, folder, path, general=general)
    if get_origin(bare) is list and isinstance(value, list) and _is_table(get_args(bare)[0]):
        value = [
            _read(item, get_args(bare)[0], folder, f"{path}[{at}]", general)
            for at, item in enumerate(value)
        ]
    if get_origin(bare) is Literal and value not in get_args(bare):
        advice = suggest(value, map(str, get_args(bare)))
        raise OptionError(path, f"cannot be '{for_display(value)}'. {advice}")

    def to_path(kind: type, text: object) -> Path:
        if kind is not Path or not isinstance(text, str | Path):
            raise TypeError("Expected a path")
        # In double quotes, "data\new.csv" holds a line break.
        if re.search(r"[\x00-\x1f]", str(text)):
            raise ValueError(f"the path holds a control character. {BACKSLASH_ADVICE}")
        return folder / os.path.expanduser(text)

    try:
        return msgspec.convert(value, wanted, strict=False, dec_hook=to_path)
    except msgspec.ValidationError as error:
        if bool in get_args(bare) and (
            words := [w for kind in get_args(bare) for w in get_args(kind)]
        ):
            advice = suggest(value, ["true", "false", *words])
            raise OptionError(path, f"cannot be '{for_display(value)}'. {advice}") from None
        message, is_inside, _ = str(error).partition(" - at `")
        subject = "has an item that " if is_inside else ""
        raise OptionError(path, subject + _in_words(message)) from None


def _bare(wanted: Any) -> Any:
    """A type without its description and its `| None`."""
    if get_origin(wanted) is Annotated:
        return _bare(get_args(wanted)[0])
    if get_origin(wanted) in (Union, UnionType):
        first, *others = (each for each in get_args(wanted) if each is not NoneType)
        return wanted if others else _bare(first)
    return wanted


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Settings)


def _in_words(message: str) -> str:
    """msgspec quotes the names of types, which mean little outside Python."""
    if not message.startswith("Expected "):
        return f"is not valid: {message}"
    for sign, words in _SIGN_WORDS.items():
        message = message.replace(sign, words)
    pieces = message.removeprefix("Expected ").split("`")
    for at in range(1, len(pieces), 2):
        names = [_TYPE_WORDS.get(name, name) for name in pieces[at].split(" | ") if name != "null"]
        pieces[at] = " or ".join(names) or "empty"
    return "must be " + "".join(pieces)


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name
