"""TOML text as a list of statements, each knowing which value it defines."""

import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

# Keys, and positions in arrays of tables.
KeyPath = tuple[str | int, ...]

_WORD = r"""(?:[A-Za-z0-9_-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_KEY = rf"{_WORD}(?:[ \t]*\.[ \t]*{_WORD})*"
_HEADER = re.compile(rf"[ \t]*(\[\[?)[ \t]*({_KEY})")
_PAIR = re.compile(rf"[ \t]*({_KEY})[ \t]*=[ \t]*")
_MAY_END_A_VALUE = re.compile(r"""[\]}]|'''|\"\"\"""")


class Statement(Struct):
    """A header, a key with its value, or a line that is empty or a comment."""

    kind: Literal["table", "array", "pair", "comment", "blank"]
    text: str
    keys: tuple[str, ...] = ()
    # Set by `locate`: the table that the statement stands in or opens, and what it defines.
    table: KeyPath = ()
    path: KeyPath = ()

    @property
    def is_header(self) -> bool:
        return self.kind in ("table", "array")

    def is_below(self, path: KeyPath) -> bool:
        return bool(self.keys) and self.path[: len(path)] == path

    def rename_key(self, at: int, key: str, spelling: str) -> None:
        word = list(islice(re.finditer(_WORD, self.text), at + 1))[at]
        self.text = self.text[: word.start()] + spelling + self.text[word.end() :]
        self.keys = (*self.keys[:at], key, *self.keys[at + 1 :])

    def split(self) -> tuple[str, str]:
        """A pair's text before its value, and from there on."""
        match = _PAIR.match(self.text)
        assert match is not None
        return match[0], self.text[match.end() :]


def read_statements(text: str) -> Iterator[Statement]:
    """The statements of valid TOML whose last line is ended."""
    lines = iter(re.findall(r"[^\n]*\n", text))
    for line in lines:
        if header := _HEADER.match(line):
            yield Statement("table" if header[1] == "[" else "array", line, _keys(header[2]))
        elif pair := _PAIR.match(line):
            whole = line
            if not _is_complete(whole):
                for more in lines:
                    whole += more
                    if _MAY_END_A_VALUE.search(more) and _is_complete(whole):
                        break
            yield Statement("pair", whole, _keys(pair[1]))
        else:
            yield Statement("comment" if line.strip() else "blank", line)


def locate(statements: list[Statement]) -> None:
    table: KeyPath = ()
    last_items: dict[KeyPath, int] = {}
    for statement in statements:
        if statement.is_header:
            table = ()
            for depth, key in enumerate(statement.keys, 1):
                table = (*table, key)
                if statement.kind == "array" and depth == len(statement.keys):
                    last_items[table] = last_items.get(table, -1) + 1
                if table in last_items:
                    table = (*table, last_items[table])
        statement.table = table
        statement.path = table if statement.is_header else (*table, *statement.keys)


def _is_complete(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _keys(dotted: str) -> tuple[str, ...]:
    keys: list[str] = []
    node: Any = tomllib.loads(f"{dotted} = 0")
    while node:
        ((key, node),) = node.items()
        keys.append(key)
    return tuple(keys)
