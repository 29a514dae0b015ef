"""Render a source as HTML with a plain parser, which runs none of the site's own code."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from html import escape
from importlib.util import find_spec
from typing import Any

# One that the site lacks would hide an edit, so these are only the commonest. Each takes time to
# load, and acts only on a text that has its mark.
_EXTENSIONS = {
    "admonition": re.compile("!!!"),
    "attr_list": re.compile("{"),
    "fenced_code": re.compile("```|~~~"),
    "footnotes": re.compile(r"\[\^"),
    "md_in_html": re.compile("markdown"),
    "tables": re.compile(r"\|"),
    "pymdownx.highlight": re.compile("```|~~~"),
    "pymdownx.superfences": re.compile("```|~~~"),
    "pymdownx.details": re.compile(r"\?\?\?"),
    "pymdownx.tabbed": re.compile('===[!+]* +"'),
}
_REST_DIRECTIVE = re.compile(r"^([ \t]*\.\.[ \t]+(?:\|[^|\n]*\|[ \t]+)?)(?=[\w:.+-]+ ?::)", re.M)
# The body of such a directive is plain text.
_REST_NOTE = re.compile(
    r"\.\. (note|warning|tip|hint|important|caution|seealso|version\w+|deprecated)::"
)
_REST_ROLE = re.compile(r"(?<=:)(?=[\w.+-]+:`)|(?<=`:)(?=[\w.+-]+:)")
_REST_SETTINGS = {"report_level": 5, "halt_level": 5, "_disable_config": True}


def markdown_as_html(text: str, *, is_python_markdown: bool) -> str:
    """MkDocs, Zensical and Pelican use Python-Markdown, and most others CommonMark."""
    if is_python_markdown and find_spec("markdown"):
        from markdown import markdown

        names = [name for name, mark in _EXTENSIONS.items() if mark.search(text)]
        names = [name for name in names if "." not in name or find_spec("pymdownx")]
        options = {"pymdownx.highlight": {"use_pygments": False}}
        return str(markdown(text, extensions=names, extension_configs=options))
    return str(_commonmark().render(text))


def rest_as_html(text: str) -> str:
    if not find_spec("docutils"):
        return as_code(text)
    from docutils.core import publish_doctree

    # Plugins register their directives and roles for the whole process, so all become unknown.
    inert = _REST_ROLE.sub("inert-", _REST_DIRECTIVE.sub(r"\1inert-", _REST_NOTE.sub(r"\1:", text)))
    return "".join(_rest_parts(publish_doctree(inert, settings_overrides=_REST_SETTINGS)))


def as_code(text: str) -> str:
    lines = filter(str.strip, text.split("\n"))
    return "<pre>{}</pre>".format(escape("\n".join(lines)))


def notebook_as_markdown(notebook: str) -> str:
    """Its cells and their output, without its counters and settings."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        parts = []
        for cell in json.loads(notebook)["cells"]:
            outputs = [each.get("text") or each.get("data") for each in cell.get("outputs", ())]
            text = "".join(cell["source"])
            parts.append(text if cell["cell_type"] == "markdown" else f"```\n{text}{outputs}\n```")
        return "\n\n".join(parts)
    return notebook


@cache
def _commonmark() -> Any:
    """With what Hugo and Jekyll add by default."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"typographer": True}).use(footnote_plugin)
    return parser.enable(["table", "smartquotes"])


def _rest_parts(node: Any) -> Iterator[str]:
    from docutils import nodes

    if isinstance(node, nodes.Text):
        yield escape(node.astext())
    elif isinstance(node, nodes.FixedTextElement):
        yield "" if isinstance(node, nodes.comment) else as_code(node.astext())
    elif isinstance(node, nodes.system_message):
        # It quotes the directive that it does not know. The rest has line numbers.
        quotes = (each for each in node.children if isinstance(each, nodes.literal_block))
        yield from (as_code(quote.astext()) for quote in quotes)
    elif isinstance(node, nodes.target) and node.get("refuri") and not node.referenced:
        # A link to it can lie in such a directive.
        yield escape(node["refuri"])
    else:
        tag = "td" if isinstance(node, nodes.entry) else "a" if node.get("refuri") else None
        tag = tag or ("span" if isinstance(node, nodes.Inline) else "div")
        yield f"{node['start']}." if "start" in node else ""
        yield f'<{tag} href="{escape(node.get("refuri", ""))}">'
        for child in node.children:
            yield from _rest_parts(child)
        yield f"</{tag}>"
