"""What a document shows, without Sphinx's writer, which runs only for those that changed."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from docutils import nodes
from sphinx import addnodes

# By name, because autosummary's tables are a subclass of comments.
_UNSHOWN = ("comment", "substitution_definition", "system_message", "autosummary_toc")


def as_html(doctree: Any) -> str:
    """Its text, links, code and anchors, which is all that dates and the ledger look at."""
    parts: list[str] = []
    _write(doctree, parts.append)
    return "".join(parts)


def summarised_objects(doctree: Any) -> Iterator[str]:
    for table in doctree.findall(nodes.table):
        if "autosummary" in " ".join(table["classes"]):
            yield from (link["reftarget"] for link in table.findall(addnodes.pending_xref))


def _write(node: Any, write: Callable[[str], object]) -> None:
    if isinstance(node, nodes.Text):
        write(escape(node.astext()))
    elif isinstance(node, nodes.raw):
        write(node.astext() if "html" in node.get("format", "").split() else "")
    elif isinstance(node, nodes.image):
        write(f'<img src="{escape(node["uri"])}" alt="{escape(node.get("alt", ""))}">')
    elif isinstance(node, addnodes.toctree):
        for title, target in () if node["hidden"] else node["entries"]:
            write(f'<p><a href="{escape(target)}">{escape(title or target)}</a></p>')
    elif node.tagname not in _UNSHOWN:
        link = node.get("refuri") or node.get("reftarget")
        tag = _tag_of(node, is_link=bool(link))
        for anchor in node["ids"]:
            write(f'<i id="{escape(anchor)}"></i>')
        write(f'<a href="{escape(str(link))}">' if tag == "a" else f"<{tag}>")
        for child in node.children:
            _write(child, write)
        write(f"</{tag}>")


def _tag_of(node: Any, *, is_link: bool) -> str:
    if is_link:
        return "a"
    if isinstance(node, nodes.literal_block | nodes.doctest_block):
        return "pre"
    return "span" if isinstance(node, nodes.Inline) else "div"
