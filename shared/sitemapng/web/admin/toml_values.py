"""TOML values as text: new ones, and changed ones whose items keep their comments."""

import re
import tomllib
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from msgspec import Struct

_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}|'
    r"'''.*?'{3,5}|"
    r'"(?:\\.|[^"\\])*"|'
    r"""'[^']*'|#[^\n]*|\s+|[^"'#\s\[\]{},=]+|.""",
    re.S,
)
_DEPTHS = {"[": 1, "{": 1, "]": -1, "}": -1}
# Past this many changed items, only equal ones are paired.
_MAX_COMPARED = 200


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
    unpaired: dict[str, list[int]] = {}
    for at, item in enumerate(old):
        unpaired.setdefault(repr(item), []).append(at)
    found = [equal.pop(0) if (equal := unpaired.get(repr(item))) else None for item in new]
    left = {at for positions in unpaired.values() for at in positions}
    fresh = [at for at, origin in enumerate(found) if origin is None]
    if max(len(left), len(fresh)) > _MAX_COMPARED:
        pairs = [(0.0, at, at) for at in fresh if at in left]
    else:
        scored = ((_likeness(old[was], new[at]), at, was) for at in fresh for was in left)
        pairs = sorted((pair for pair in scored if pair[0] > 0.6), reverse=True)
    for _, at, was in pairs:
        if found[at] is None and was in left:
            found[at] = was
            left.remove(was)
    return found


def _likeness(old: Any, new: Any) -> float:
    """A rule is known by what it matches."""
    one, other = (
        str(item.get("url") or item.get("match") or item if isinstance(item, dict) else item)
        for item in (old, new)
    )
    if other.startswith("./") and "://" in one and one.endswith(other[1:]):
        return 1
    return SequenceMatcher(None, one[:200], other[:200]).ratio()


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


def with_key_renamed(text: str, old: str, new: str) -> str:
    """`text` starts with an inline table. Give one of its keys another name."""
    tokens, depth, starts_pair = _TOKEN.findall(text), 0, False
    for at, token in enumerate(tokens):
        if starts_pair and not _is_trivia(token):
            word, dot, rest = (token, "", "") if token[0] in "'\"" else token.partition(".")
            if word in (old, f"'{old}'", spelled(old)):
                tokens[at] = spelled_key(new) + dot + rest
            starts_pair = False
        depth += _DEPTHS.get(token, 0)
        starts_pair |= depth == 1 and token in "{,"
    return "".join(tokens)


def _pairs(
    items: list[_Item], old: dict[str, Any], new: dict[str, Any]
) -> Iterator[tuple[int | None, str]]:
    positions = {key: at for at, key in enumerate(old)}
    for key, value in new.items():
        if (was := positions.get(key)) is None:
            yield None, f"{spelled_key(key)} = {spelled(value)}"
        else:
            head, rest = _at_equals_sign(items[was].text)
            yield was, head + respelled(rest, old[key], value)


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
    return key if bare else spelled(key)


def spelled(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{spelled_key(key)} = {spelled(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, str):
        # tomlkit has an escape for this character that tomllib does not know.
        pieces = (tomlkit.string(piece).as_string()[1:-1] for piece in value.split("\x1b"))
        return '"' + "\\u001b".join(pieces) + '"'
    return str(tomlkit.item(value).as_string())
