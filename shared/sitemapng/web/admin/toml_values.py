"""TOML values as text: new ones, and changed ones whose items keep their comments."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from msgspec import Struct

from sitemapng.model.display import hide_credentials
from sitemapng.web.admin.edited import earlier_values, new_keys

_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}|'
    r"'''.*?'{3,5}|"
    r'"(?:\\.|[^"\\])*"|'
    r"""'[^']*'|#[^\n]*|\s+|[^"'#\s\[\]{},=]+|.""",
    re.S,
)
_DEPTHS = {"[": 1, "{": 1, "]": -1, "}": -1}
_ESCAPED_ON_ONE_LINE = re.compile(r'["\\\x00-\x1f\x7f]')
_ESCAPED_ON_LINES = re.compile(r'"(?=")|[\\\x00-\x08\x0b-\x1f\x7f]')


class _Item(Struct):
    """One item between brackets, with the comment lines above it and the comment beside it."""

    above: str
    text: str
    beside: str = ""


def same(old: object, new: object) -> bool:
    """Equality for TOML, where true is not 1 and nan is nan."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(same, old, new))
    return isinstance(old, bool) == isinstance(new, bool) and (
        old == new or (old != old and new != new)
    )


def origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new item, the position of the old one that it is, or that it was edited from."""
    unpaired = dict(enumerate(old))
    found: list[int | None] = []
    for was in earlier_values(new):
        equal = (at for at, item in unpaired.items() if same(item, was))
        found.append(at := None if was is None else next(equal, None))
        if at is not None:
            del unpaired[at]
    return _with_retyped(old, new, found)


def _with_retyped(old: list[Any], new: list[Any], found: list[int | None]) -> list[int | None]:
    """An item that was typed again in another row has only moved."""
    before, after = list(map(_gist, old)), list(map(_gist, new))
    unchanged = {
        was for at, was in enumerate(found) if was is not None and before[was] == after[at]
    }
    free = {gist: was for was, gist in enumerate(before) if was not in unchanged}
    kept, moved = set(found), {}
    for at, was in enumerate(found):
        twin = None if was in unchanged else free.get(after[at])
        # A row that was edited to look like a removed one is still itself.
        if twin is not None and (was is None or twin in kept):
            moved[at] = free.pop(after[at])
    taken = set(moved.values())
    return [moved.get(at, None if was in taken else was) for at, was in enumerate(found)]


def _gist(value: Any) -> str:
    """The same for values that a form shows alike, as it does one pattern and a list of it."""
    if isinstance(value, dict):
        return repr(sorted((key, _gist(item)) for key, item in value.items()))
    return repr(list(value) if isinstance(value, list) else [value])


def comments_in(text: str, *, beside: bool) -> list[str]:
    """The comment lines in the text of a value. One `beside` a value comes with that value."""
    lines, line = [], ""
    for token in _TOKEN.findall(text):
        if token.startswith("#") and not line.strip():
            lines.append(token.rstrip())
        elif token.startswith("#") and beside:
            lines.append(f"# {hide_credentials(' '.join(line.split()))} {token.rstrip()}")
        line = "" if token.isspace() and "\n" in token else line + token
    return lines


def respelled(text: str, old: Any, new: Any, *, ordered: bool = False) -> str:
    """`text` starts with the value `old`. Make that `new`, and keep all else that can stay."""
    if same(old, new) and not (ordered and list(old) != list(new)):
        return text
    tokens = _TOKEN.findall(text)
    end = max(at for at, token in enumerate(tokens) if not _is_trivia(token)) + 1
    rest = "".join(tokens[end:])
    if isinstance(old, list) and isinstance(new, list):
        opening, items, closing = _split(tokens[:end])
        found = origins(old, new)
        # Nobody can tell whether a new item is a removed one that was edited and moved.
        for was in set(range(len(old))).difference(found) if None in found else ():
            _keep_comments(items[was])
        values = [
            spelled(value) if was is None else respelled(items[was].text, old[was], value)
            for was, value in zip(found, new, strict=True)
        ]
        return _joined(opening, items, closing, list(zip(found, values, strict=True))) + rest
    if isinstance(old, dict) and isinstance(new, dict):
        opening, items, closing = _split(tokens[:end])
        # Dotted keys make several items of one value.
        if len(items) == len(old) and not any(_is_dotted(item.text) for item in items):
            pairs = list(_pairs(items, old, new))
            return _joined(opening, items, closing, pairs) + rest
    return spelled(new) + rest


def _keep_comments(item: _Item) -> None:
    """Put them above the item, where they outlast it."""
    indent = item.above.rpartition("\n")[2] if "\n" in item.above else "  "
    for line in comments_in(f"{item.text}, {item.beside}", beside=True):
        item.above = f"{item.above.rstrip()}\n{indent}{line}\n{indent}"


def _pairs(
    items: list[_Item], old: dict[str, Any], new: dict[str, Any]
) -> Iterator[tuple[int | None, str]]:
    keys = new_keys(old, new)
    earlier = {keys[key]: (at, key) for at, key in enumerate(old) if key in keys}
    for key, value in new.items():
        new_head = f"{spelled_key(key)} = "
        if key in earlier:
            at, was = earlier[key]
            head, rest = _at_equals_sign(items[at].text)
            yield at, (head if was == key else new_head) + respelled(rest, old[was], value)
        else:
            yield None, new_head + spelled(value)


def _at_equals_sign(pair: str) -> tuple[str, str]:
    tokens = _TOKEN.findall(pair)
    rest = "".join(tokens[tokens.index("=") + 1 :]).lstrip()
    return pair[: -len(rest)], rest


def _is_dotted(pair: str) -> bool:
    return list(tomllib.loads(_at_equals_sign(pair)[0] + "0").values()) != [0]


def _is_trivia(token: str) -> bool:
    return token.isspace() or token.startswith("#")


def _split(tokens: list[str]) -> tuple[_Item, list[_Item], _Item]:
    """The opening bracket, the items, and the closing one, which has any last comma beside it."""
    items, gap, depth, is_open, comma = [_Item("", tokens[0])], "", 0, False, ""
    for token in tokens[1:]:
        if depth == 0 and _is_trivia(token):
            gap += token
        elif depth == 0 and token == ",":
            is_open, comma = False, ","
        elif depth or (is_open and token not in "]}"):
            items[-1].text += gap + token
            gap = ""
        else:
            beside, newline, above = gap.partition("\n")
            items[-1].beside = beside.rstrip() if newline else ""
            is_closing = token in "]}"
            items.append(_Item(newline + above if newline else gap, token, comma * is_closing))
            gap, is_open, comma = "", True, ""
        depth = max(0, depth + _DEPTHS.get(token, 0))
    return items[0], items[1:-1], items[-1]


def _joined(
    opening: _Item, items: list[_Item], closing: _Item, wanted: list[tuple[int | None, str]]
) -> str:
    starts = (item.above for item in items if "\n" in item.above)
    line = "\n" + next(starts, "\n  ").rpartition("\n")[2]
    on_lines = any("\n" in item.above for item in (*items, closing))
    kept = {was for was, _ in wanted}
    # Comments on lines of their own stay: nobody can tell what they are about.
    orphaned = ""
    for at, item in enumerate([*items, closing]):
        if at in kept or item is closing:
            if orphaned:
                item.above = orphaned + (item.above if "\n" in item.above else line)
            orphaned = ""
        elif "#" in item.above:
            orphaned += item.above.rstrip()
    text, ends_in_comment = opening.text + opening.beside, bool(opening.beside)
    first_gap = items[0].above if items and "\n" not in items[0].above else ""
    for at, (was, value) in enumerate(wanted):
        item = _Item(line * on_lines, value) if was is None else items[was]
        if "\n" in item.above:
            text += item.above
        else:
            text += line if ends_in_comment else " " if at else first_gap
        text += value + ("," if at + 1 < len(wanted) else closing.beside) + item.beside
        ends_in_comment = bool(item.beside)
    return (
        text + "\n" * (ends_in_comment and "\n" not in closing.above) + closing.above + closing.text
    )


def spelled_key(key: str) -> str:
    bare = key.isascii() and key.replace("-", "a").replace("_", "a").isalnum()
    return key if bare else f'"{_escaped(key, _ESCAPED_ON_ONE_LINE)}"'


def spelled(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{spelled_key(key)} = {spelled(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, str) and "\n" in value:
        return f'"""\n{_escaped(value, _ESCAPED_ON_LINES)}"""'
    if isinstance(value, str):
        return f'"{_escaped(value, _ESCAPED_ON_ONE_LINE)}"'
    return str(tomlkit.item(value).as_string())


def _escaped(text: str, characters: re.Pattern[str]) -> str:
    """TOML has the escapes of JSON. tomlkit writes one that tomllib does not know."""
    return characters.sub(lambda found: json.dumps(found[0])[1:-1], text)
