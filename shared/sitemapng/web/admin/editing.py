"""Change TOML text so that it holds new values, and touch no other line.

tomlkit writes the values. Whole documents are not left to it: it drops the comment above a
table with the table before, and can put a new header amid dotted keys.
"""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from sitemapng.web.admin.statements import KeyPath, Statement, locate, read_statements


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """`text`, changed to hold `wanted`, with the transforms in the wanted order."""
    editor = _Editor(text)
    editor.change((), tomllib.loads(text), wanted)
    order = list(wanted.get("transforms", ()))
    if list(tomllib.loads(editor.text).get("transforms", ())) != order:
        editor.move_last(("transforms", order[-1]), wanted["transforms"][order[-1]])
    return editor.text


def same(old: object, new: object) -> bool:
    """Equality for TOML, where true is not 1 and nan is nan."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(same, old, new))
    return isinstance(old, bool) == isinstance(new, bool) and (
        old == new or (old != old and new != new)
    )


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
        if pair := next((s for s in self._statements if s.kind == "pair" and s.path == path), None):
            self._change_pair(pair, old, new)
        elif isinstance(old, dict) and isinstance(new, dict) and (new or not path):
            # Removal comes last, so that the table never ceases to exist.
            for key, value in new.items():
                if key in old:
                    self.change((*path, key), old[key], value)
                else:
                    self._add((*path, key), value)
            for key in old.keys() - new.keys():
                self._remove((*path, key))
        elif isinstance(old, list) and _is_array_of_tables(new):
            kept = list(old)
            for at in _surplus(old, new):
                self._remove((*path, at))
                del kept[at]
            for at, item in enumerate(new):
                if at < len(kept):
                    self.change((*path, at), kept[at], item)
                else:
                    self._add((*path, at), item)
        else:
            self._remove(path)
            self._add(path, new)

    def move_last(self, path: KeyPath, value: dict[str, Any]) -> None:
        """Make a table the last among its siblings."""
        own = self._below(path)
        first, end = self._start_of(own[0]), own[-1] + 1
        block = self._statements[first:end]
        if self._statements[own[0]].is_header and all(s.is_below(path) for s in block if s.keys):
            self._splice(first, end, "")
            at = self._end_of_table(self._below(path[:-1])[-1])
            self._splice(at, at, "\n" + "".join(s.text for s in block).lstrip("\r\n"))
        else:
            self._remove(path)
            self._add(path, value)

    def _change_pair(self, pair: Statement, old: Any, new: Any) -> None:
        head, rest = pair.split()
        document = tomlkit.parse("value = " + rest.replace("\r\n", "\n"))
        if isinstance(old, dict) and pair.path == ("transforms",) and list(old) != list(new):
            document["value"] = _inline(new)
        else:
            _update(document, "value", old, new)
        pair.text = self._with_newlines(head + document.as_string().removeprefix("value = "))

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

    def _remove(self, path: KeyPath) -> None:
        """Comments on lines of their own stay: nobody can tell what they are about."""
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


def _update(container: Any, key: str | int, old: Any, new: Any) -> None:
    """Change one value in place, so that the comments inside an array stay."""
    item = container[key]
    if same(old, new):
        return
    if isinstance(item, Array) and isinstance(new, list):
        kept = list(old)
        for at in _surplus(old, new):
            del item[at], kept[at]
        for at, value in enumerate(new):
            if at < len(kept):
                _update(item, at, kept[at], value)
            else:
                item.append(_inline(value))
    elif isinstance(item, InlineTable) and isinstance(new, dict) and old.keys() == new.keys():
        for name in new:
            _update(item, name, old[name], new[name])
    else:
        container[key] = _inline(new)


def _surplus(old: list[Any], new: list[Any]) -> list[int]:
    """Which items a list that shrinks has lost, the last one first."""
    lost: list[int] = []
    for at, item in enumerate(old):
        kept = at - len(lost)
        if len(old) - len(lost) > len(new) and (kept == len(new) or not same(item, new[kept])):
            lost.append(at)
    return lost[::-1]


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
    return f"{_dotted(path)} = {_spelled(value)}\n"


def _dotted(path: KeyPath) -> str:
    return ".".join(_key(key) for key in path if isinstance(key, str))


def _key(key: str) -> str:
    bare = key.isascii() and key.replace("-", "a").replace("_", "a").isalnum()
    return key if bare else _spelled(key)


def _inline(value: Any) -> Any:
    return tomlkit.value(_spelled(value))


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_spelled(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, str):
        # tomlkit has an escape for this character that tomllib does not know.
        pieces = (tomlkit.string(piece).as_string()[1:-1] for piece in value.split("\x1b"))
        return '"' + "\\u001b".join(pieces) + '"'
    return str(tomlkit.item(value).as_string())
