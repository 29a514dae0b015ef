"""The functions, classes and attributes of a Python module, as a page of its API shows them."""

import ast
import warnings
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from sitemapng.dates.edits.words import LINK, PageText, phrase

_EXPORT = "export"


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


def shows_change(page: PageText, old: str, new: str, name: str) -> bool:
    """`name` is the module's path in its repository."""
    path = PurePosixPath(name)
    try:
        before, after = _members(old, path), _members(new, path)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    if any(member.is_on(page) for member in after - before):
        return True
    kept = {member.kind for member in after}
    return any(
        _was_on(page, lost, after, _name_of(path)) for lost in before if lost.kind not in kept
    )


def _was_on(page: PageText, lost: _Member, rest: frozenset[_Member], module: str) -> bool:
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


# The older version of one edit is the newer version of the next.
@lru_cache(256)
def _members(module: str, path: PurePosixPath) -> frozenset[_Member]:
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(module).body
    itself = _Member((_name_of(path),), "module", _docstring(body))
    return frozenset([*_members_in(body, (), path), *filter(attrgetter("docstring"), [itself])])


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
