"""Change TOML text so that it holds new values, and touch no other line.

Whole documents are not left to tomlkit: it drops the comment above a
table with the table before, and can put a new header amid dotted keys.
"""

import tomllib
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Any, TypeVar

from sitemapng.web.admin.edited import EditedTable, new_keys
from sitemapng.web.admin.toml_statements import KeyPath, Statement, locate, read_statements
from sitemapng.web.admin.toml_values import (
    comments_in,
    origins,
    respelled,
    same,
    spelled,
    spelled_key,
)

_T = TypeVar("_T")
# The tables whose order has a meaning.
_ORDERED = ("providers", "transforms", "writers", "sections")


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """`text`, changed to hold `wanted`."""
    editor = _Editor(text)
    editor.change((), tomllib.loads(editor.text), wanted)
    found = tomllib.loads(editor.text)
    for kind in _ORDERED:
        if _order(found, kind) != _order(wanted, kind):
            editor.reorder(kind, found[kind], wanted[kind])
    return editor.text


def same_config(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return same(old, new) and all(_order(old, kind) == _order(new, kind) for kind in _ORDERED)


def _order(table: dict[str, Any], kind: str) -> list[str]:
    return list(named) if isinstance(named := table.get(kind), dict) else []


class _Editor:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        ended = text if text.endswith("\n") or not text else text + self._newline
        self._statements = list(read_statements(ended))
        locate(self._statements)

    @property
    def text(self) -> str:
        return "".join(statement.text for statement in self._statements)

    def change(self, path: KeyPath, old: Any, new: Any) -> None:
        if same(old, new):
            return
        if pair := self._pair_at(path):
            self._change_pair(pair, old, new)
        elif isinstance(old, dict) and isinstance(new, dict) and (new or not path):
            old = self._rename(path, old, new)
            # Removal comes last, so that the table never ceases to exist.
            for key, value in new.items():
                if key in old:
                    self.change((*path, key), old[key], value)
                else:
                    self._add((*path, key), value)
            may_have_moved = isinstance(new, EditedTable) and bool(new.keys() - old.keys())
            for key in old.keys() - new.keys():
                self._remove((*path, key), keep_comments=may_have_moved)
        elif isinstance(old, list) and _is_array_of_tables(new):
            self._change_tables(path, old, new)
        else:
            self._remove(path)
            self._add(path, new)

    def reorder(self, kind: str, old: dict[str, Any], new: dict[str, Any]) -> None:
        if pair := self._pair_at((kind,)):
            self._change_pair(pair, old, new, ordered=True)
        else:
            for name in _to_move_last(list(old), list(new)):
                self._move_last((kind, name), new[name])

    def _rename(self, path: KeyPath, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        """Give the keys of a table their new names, all at once, and return it as it is then."""
        keys = new_keys(old, new)
        for replaced in (old.keys() - keys.keys()) & new.keys():
            self._remove((*path, replaced))
        depth = sum(isinstance(key, str) for key in path)
        moves = [(self._below((*path, was)), key) for was, key in keys.items() if was != key]
        for below, key in moves:
            for statement in (self._statements[at] for at in below):
                at = depth if statement.is_header else len(path) - len(statement.table)
                # Its own keys can start further down than the name.
                if at >= 0:
                    statement.rename_key(at, key, spelled_key(key))
        if moves:
            locate(self._statements)
        return {keys.get(k, k): v for k, v in old.items() if k in keys or k not in new}

    def _change_tables(self, path: KeyPath, old: list[Any], new: list[Any]) -> None:
        """Each [[table]] keeps its lines, wherever in the list it ends up."""
        found = origins(old, new)
        sources = {was: at for at, was in enumerate(found) if was is not None}
        for was, at in sources.items():
            self.change((*path, was), old[was], new[at])
        # The position in `new` of each table in the text.
        order = [sources.get(was) for was in range(len(old))]
        for at, origin in enumerate(found):
            if origin is None:
                self._add((*path, len(order)), new[at])
                order.append(at)
        for was in reversed(range(len(old))):
            if was not in sources:
                self._remove((*path, was), keep_comments=None in found)
                del order[was]
        for wanted in _to_move_last(order, list(range(len(new)))):
            self._move_last((*path, order.index(wanted)), new[wanted])
            order.append(order.pop(order.index(wanted)))

    def _move_last(self, path: KeyPath, value: Any) -> None:
        """Make a value the last among its siblings. Its comments go with it."""
        own, last = self._below(path), self._below(path[:-1])[-1]
        tables = {self._statements[at].table for at in own}
        if all(len(table) >= len(path) for table in tables):
            headers = (at for at in own if self._statements[at].is_header)
            spans = [(self._start_of(at), self._end_of_table(at)) for at in headers]
            to, gap = self._end_of_table(last), "\n"
        elif tables == {self._statements[last].table}:
            spans, to, gap = [(self._start_of(at), at + 1) for at in own], last + 1, ""
        else:
            self._remove(path)
            self._add(path, value)
            return
        text = "".join(s.text for start, end in spans for s in self._statements[start:end])
        self._splice(to, to, gap + text.lstrip("\r\n") if gap else text)
        for start, end in reversed(spans):
            while start == 0 and self._statements[end].kind == "blank":
                end += 1
            self._splice(start, end, "")

    def _pair_at(self, path: KeyPath) -> Statement | None:
        return next((s for s in self._statements if s.kind == "pair" and s.path == path), None)

    def _change_pair(self, pair: Statement, old: Any, new: Any, *, ordered: bool = False) -> None:
        head, rest = pair.split()
        changed = respelled(rest.replace("\r\n", "\n"), old, new, ordered=ordered)
        pair.text = self._with_newlines(head + changed)

    def _add(self, path: KeyPath, value: Any) -> None:
        parent = path[:-1]
        family = self._below(parent)
        # What the table itself defines, and not one of its subtables.
        own = [at for at in family if len(self._statements[at].table) <= len(parent)]
        if isinstance(value, dict) or _is_array_of_tables(value):
            at = self._end_of_table(family[-1]) if parent and family else len(self._statements)
            self._insert_tables(at, "".join(_tables(path, value)))
        elif own:
            last = self._statements[own[-1]]
            indent = last.text[: len(last.text) - len(last.text.lstrip())]
            self._splice(own[-1] + 1, own[-1] + 1, indent + _pair(path[len(last.table) :], value))
        elif parent:
            at = self._end_of_table(family[-1]) if family else len(self._statements)
            self._insert_tables(at, "".join(_tables(parent, {path[-1]: value})))
        else:
            at = self._start_of(family[0]) if family else len(self._statements)
            gap = "\n" if family and self._statements[at].kind != "blank" else ""
            self._splice(at, at, _pair(path, value) + gap)

    def _remove(self, path: KeyPath, *, keep_comments: bool = False) -> None:
        """Comments on lines of their own stay: nobody can tell what they are about.

        The others stay too if the value may live on in a new one, whose origin is not known.
        """
        for at in reversed(self._below(path)):
            if lines := comments_in(self._statements[at].text, beside=keep_comments):
                self._splice(at, at, "".join(f"{line}\n" for line in lines))
        gone = set(self._below(path))
        for at in list(gone):
            if at and self._statements[at].is_header and self._statements[at - 1].kind == "blank":
                gone.add(at - 1)
        self._statements = [s for at, s in enumerate(self._statements) if at not in gone]
        locate(self._statements)

    def _below(self, path: KeyPath) -> list[int]:
        return [at for at, statement in enumerate(self._statements) if statement.is_below(path)]

    def _start_of(self, at: int) -> int:
        """Where a statement starts, with the comment above it and the gap above that."""
        for kind in ("comment", "blank"):
            while at and self._statements[at - 1].kind == kind:
                at -= 1
        return at

    def _end_of_table(self, inside: int) -> int:
        """The first place after a statement where a header takes no key from its table."""
        later = range(inside + 1, len(self._statements))
        header = next((at for at in later if self._statements[at].is_header), None)
        return len(self._statements) if header is None else self._start_of(header)

    def _insert_tables(self, at: int, text: str) -> None:
        follows_gap = at == 0 or self._statements[at - 1].kind == "blank"
        self._splice(at, at, text.lstrip("\n") if follows_gap else text)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._statements[start:end] = read_statements(self._with_newlines(text))
        locate(self._statements)

    def _with_newlines(self, text: str) -> str:
        return text.replace("\r\n", "\n").replace("\n", self._newline)


def _to_move_last(old: Sequence[object], new: list[_T]) -> list[_T]:
    """The fewest items that, each moved to the end in turn, give the new order."""
    remaining = iter(old)
    return list(dropwhile(lambda item: item in remaining, new))


def _is_array_of_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _tables(path: KeyPath, value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield from _tables((*path, at), item)
        return
    nested = {k: v for k, v in value.items() if isinstance(v, dict) or _is_array_of_tables(v)}
    if isinstance(path[-1], int):
        yield f"\n[[{_dotted(path)}]]\n"
    elif len(nested) < len(value) or not value:
        yield f"\n[{_dotted(path)}]\n"
    yield from (_pair((key,), item) for key, item in value.items() if key not in nested)
    for key, item in nested.items():
        yield from _tables((*path, key), item)


def _pair(path: KeyPath, value: Any) -> str:
    return f"{_dotted(path)} = {spelled(value)}\n"


def _dotted(path: KeyPath) -> str:
    return ".".join(spelled_key(key) for key in path if isinstance(key, str))
