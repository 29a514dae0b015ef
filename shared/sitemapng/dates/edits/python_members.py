"""The functions, classes and attributes of a Python module, as a page of its API shows them."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from sitemapng.dates.edits.words import LINK, PageText, phrase

_EXPORT = "export"
# After an empty line: a statement of the module, or what may be a method.
_NEXT_PIECE = re.compile(r"\n\n(?=[\w@]| {4}(?:@|def |async def ))")
_STATEMENT = re.compile(r"\n(?:class (\w+)|\w)")
_PARSER_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

# Some statements, and the name of the class that they lie in, if any.
_Piece = tuple[str, str]


class _Member(NamedTuple):
    # Its classes, and its own name.
    names: tuple[str, ...]
    signature: str
    docstring: str = ""

    def is_on(self, page: PageText) -> bool:
        if ".".join(self.names) in page.anchors or self._is_constructor_on(page):
            return True
        if self.signature.startswith(f"{_EXPORT} "):
            return False
        name = phrase(self.names[-1])
        if self.docstring:
            summary = LINK.sub(" ", self.docstring.partition("\n\n")[0])
            return name in page.phrases and phrase(summary) in page.phrases
        return not page.has_api_anchors and self.names[-1][0] != "_" and name in page.phrases

    def _is_constructor_on(self, page: PageText) -> bool:
        return self.names[-1] == "__init__" and ".".join(self.names[:-1]) in page.anchors

    @property
    def kind(self) -> tuple[tuple[str, ...], bool, bool]:
        return self.names, bool(self.docstring), self.signature.startswith(_EXPORT)


class ModuleEdit:
    """Two versions of a module. `name` is its path in its repository."""

    def __init__(self, old: str, new: str, name: str) -> None:
        self._old, self._new, self._path = old, new, PurePosixPath(name)

    def is_shown_on(self, page: PageText) -> bool:
        if self._changes is None:
            return True
        fresh, lost = self._changes
        module = _name_of(self._path)
        return any(member.is_on(page) for member in fresh) or any(
            _was_on(page, member, self._all_members, module) for member in lost
        )

    @cached_property
    def _changes(self) -> tuple[set[_Member], list[_Member]] | None:
        """The members that are new or changed, and those that are gone. None if it is not valid."""
        old, new = _pieces(self._old), _pieces(self._new)
        # To parse is slow, and most edits touch one function. A piece may not be valid alone.
        for sides in ((old - new, new - old), ([("", self._old)], [("", self._new)])):
            with suppress(*_PARSER_ERRORS):
                before, after = (self._members(pieces) for pieces in sides)
                lost = _lacking(before, after)
                return after - before, lost and _lacking(lost, self._all_members)
        return None

    @cached_property
    def _all_members(self) -> set[_Member]:
        return self._members([("", self._new)])

    def _members(self, pieces: Iterable[_Piece]) -> set[_Member]:
        return {member for piece in pieces for member in _members_of(piece, self._path)}


def _lacking(members: Iterable[_Member], others: set[_Member]) -> list[_Member]:
    kinds = {member.kind for member in others}
    return [member for member in members if member.kind not in kinds]


# The older version of one edit is the newer version of the next.
@lru_cache(8)
def _pieces(module: str) -> set[_Piece]:
    pieces: list[tuple[str, list[str]]] = []
    owner, is_in_string = "", False
    for text in _NEXT_PIECE.split(module):
        is_indented = text.startswith(" ")
        if pieces and (is_in_string or (is_indented and not owner)):
            pieces[-1][1].append(text)
        else:
            pieces.append((owner if is_indented else "", [text]))
        if not is_in_string:
            owner = [owner, *_STATEMENT.findall(f"\n{text}")][-1]
        is_in_string ^= bool((text.count('"""') + text.count("'''")) % 2)
    return {(owner, "\n\n".join(texts)) for owner, texts in pieces}


def _was_on(page: PageText, lost: _Member, rest: set[_Member], module: str) -> bool:
    """A page that shows all other members of a class or a module has shown this one too."""
    owner = lost.names[:-1]
    if lost.names[-1][0] == "_" or (
        page.has_api_anchors and (owner or [module])[-1] not in page.anchors
    ):
        return False
    exports = {member.names for member in rest if member.signature == _EXPORT}
    siblings = [
        member
        for member in rest
        if member.names[:-1] == owner
        and member.names[-1][0] != "_"
        and (owner or not exports or member.names in exports)
        and (member.docstring or not (lost.docstring or lost.signature.startswith(_EXPORT)))
    ]
    return all(member.is_on(page) for member in siblings)


@lru_cache(256)
def _members_of(piece: _Piece, path: PurePosixPath) -> list[_Member]:
    owner, code = piece
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(f"class {owner}:\n{code}" if owner else code).body
    members = list(_members_in(body, (), path))
    if docstring := _docstring(body):
        members.append(_Member((_name_of(path),), "module", docstring))
    return members[1:] if owner else members


def _name_of(path: PurePosixPath) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem


def _members_in(
    body: list[ast.stmt], owner: tuple[str, ...], path: PurePosixPath
) -> Iterator[_Member]:
    for at, node in enumerate(body):
        if isinstance(node, ast.ClassDef):
            signature = _dump(*node.bases, *node.keywords, *node.decorator_list)
            yield _Member((*owner, node.name), signature, _docstring(node.body))
            yield from _members_in(node.body, (*owner, node.name), path)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            signature = type(node).__name__ + _dump(node.args, node.returns, *node.decorator_list)
            yield _Member((*owner, node.name), signature, _docstring(node.body))
            if node.name == "__init__":
                attributes = (each for each in node.body if not isinstance(each, ast.FunctionDef))
                yield from _members_in(list(attributes), owner, path)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            name = getattr(target, "id", None) or getattr(target, "attr", None)
            if name == "__all__":
                texts = (getattr(each, "value", None) for each in getattr(node.value, "elts", ()))
                yield from (
                    _Member((text,), _EXPORT) for text in texts if text and type(text) is str
                )
            elif name:
                signature = _dump(node.value, getattr(node, "annotation", None))
                yield _Member((*owner, name), signature, _docstring(body[at + 1 : at + 2]))
        elif isinstance(node, ast.ImportFrom) and path.stem == "__init__" and not owner:
            if node.level or str(node.module).partition(".")[0] in path.parts:
                for each in node.names:
                    yield _Member(
                        (each.asname or each.name,), f"{_EXPORT} {node.module} {each.name}"
                    )
        elif isinstance(node, ast.If | ast.Try):
            yield from _members_in(node.body + node.orelse, owner, path)


def _dump(*nodes: ast.AST | None) -> str:
    return " ".join(ast.dump(node) for node in nodes if node)


def _docstring(body: list[ast.stmt]) -> str:
    text = getattr(body[0].value, "value", "") if body and isinstance(body[0], ast.Expr) else ""
    paragraphs = text.strip().split("\n\n") if isinstance(text, str) else ()
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
