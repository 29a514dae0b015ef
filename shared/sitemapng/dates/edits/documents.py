"""Whether an edit to a file that a page shows whole is one that a reader could see.

It is if the two renderings have different hashes, which is how the ledger tells a change too.
"""

import os
import re
from html import unescape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitemapng.dates.edits.blocks import differing_blocks
from sitemapng.dates.edits.words import differing_parts, words_of
from sitemapng.model.entry import Entry
from sitemapng.pages import rendering
from sitemapng.pages.source_metadata import split_metadata

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdoc", ".qmd", ".rmd", ".ipynb")
_HTML = (".html", ".htm", ".njk", ".liquid")
DOCUMENT_SUFFIXES = (*_MARKDOWN, ".rst", ".adoc", ".asciidoc")
_SHOWN_KEYS = ("title", "description", "summary")
_FILING_KEY = re.compile(
    r"date|lastmod|modified|sitemap|^(tags|categor\w+|slug|aliases|url|status|draft|weight|hide)$"
)
_HEADING = re.compile(r"\n#[ \t]+(.*)")
# All that may not be text. To take too much costs only a rendering. Each choice starts with a plain
# character, which makes the search five times as fast.
_MARKUP = re.compile(
    r"""<(script|style|nav|footer|template)\b.*?(?:</\1>|\Z) | <!--.*?(?:-->|\Z) | <[^<>]*>
    | \]\([^()]*\) | \]\[[^][]*\] | !\[[^][]*\](?:\([^()]*\)|\[[^][]*\])? | \{[^{}]*\}
    | ```[^\n]* | ~~~[^\n]* | !!![^\n]* | \?\?\?[^\n]* | https?://\S+
    # The definition of a link or a note, and reST's comments and directives.
    | \n[ \t]*+(?:\*?\[[^][\n]*\]: | \.\.(?!\S)) [^\n]*+ (?:\n++[ \t][^\n]*+)*+""",
    re.X | re.M | re.S,
)
# A parser numbers the items of a list and the footnotes by itself.
_NUMBERING = re.compile(r"^(?:[ \t>*+:-]*+\d++[.)](?!\S))++|\[(?:\^[^][\s]*+|\d++)\]", re.M)
# What a plain parser drops, and a site's extensions can give a meaning: the options of a fence,
# braces, components, and comments such as `<!-- material/tags -->`.
_UNKNOWN = re.compile(
    r"""<(script|style)\b.*?(?:</\1>|\Z) | <!--[ ]*(\w+[:/]\w[^\n>]*)? .*?(?:-->|\Z)
    | ^[ \t>]*+(?:`{3,}+|~{3,}+)[ ]*+(?:(?!mermaid)[\w+\#-]++(?!=))?([^\n]*)
    | \{(?!(?:filename|static|attach|tag|category|author)\})([^{}]*)\}
    | <((?:[A-Z][a-z]|\w++-)[^<>]*)>""",
    re.X | re.M | re.S,
)
_FENCE_OPTIONS = re.compile(r"^([ \t>]*+(?:`{3,}+|~{3,}+)[ ]*+(?:[\w+#-]++(?!=))?)[^`\n]*$", re.M)
_OPTION = re.compile(r"""([^\s=:{}/]++)(?:=("[^"]*+"|'[^']*+'|\S*+))?""")
_LOOKS = re.compile(
    r"[.#].*|class(Name)?|style|markdown|width|height|align|target|rel|loading|hl_lines|linenums"
)
_LOCAL_LINK = re.compile(r"""(<\w[^<>]{0,500}?(?<=\s)(?:href|src)=["'])(?!\w+:|//)([^"'#]+)""")
_MARKDOWN_LINK = re.compile(r"(/index|/README)?\.md/?$")
_PELICAN_LINK = re.compile(r"^\{(?:filename|static|attach)\}")


class Document(NamedTuple):
    """A file, and how its page shows it."""

    path: str
    # Only a page's own file has metadata. In any other, that is text.
    is_own: bool
    is_python_markdown: bool

    def is_visible_edit(self, old: str, new: str) -> bool:
        if self.path.lower().endswith(".ipynb"):
            old, new = rendering.notebook_as_markdown(old), rendering.notebook_as_markdown(new)
        if self.is_own:
            (before, old), (after, new) = _shown_metadata(old), _shown_metadata(new)
            if before != after:
                return True
        if old.strip("\n") == new.strip("\n"):
            return False
        if self.path.lower().endswith(DOCUMENT_SUFFIXES) and _have_other_letters(old, new):
            return True
        if self.path.lower().endswith(_MARKDOWN):
            old, new = differing_blocks(old, new)
        try:
            return _as_shown(self, old) != _as_shown(self, new)
        # An old version can be text on which its parser fails.
        except Exception:
            return True


def shown_words(text: str) -> list[bytes]:
    """Roughly the words that a page has if it shows this whole text."""
    return words_of(_without_markup(split_metadata(text)[1]))


def _without_markup(text: str) -> str:
    return _MARKUP.sub(" ", f"\n{text}")


def _shown_metadata(source: str) -> tuple[dict[str, str], str]:
    """The values that its page may show, and the text below them."""
    metadata, body = split_metadata(source)
    if not metadata:
        return metadata, body
    heading = _HEADING.search(f"\n{body}")
    if heading and re.sub("[*`]", "", heading[1]).strip(" #") == metadata.get("title"):
        metadata.pop("title", None)
    # Many home pages are made from their metadata.
    if "template" in metadata or not body.strip():
        return {key: text for key, text in metadata.items() if not _FILING_KEY.search(key)}, body
    in_macros = set(re.findall(r"\w+", " ".join(re.findall(r"\{[{%][^{}]*", body.lower()))))
    in_macros.update(_SHOWN_KEYS)
    return {k: text for k, text in metadata.items() if text and k.split(".")[0] in in_macros}, body


def _have_other_letters(old: str, new: str) -> bool:
    """The cheap test. Markup can move or join letters, but it does not add or remove any."""
    before, after = differing_parts(_without_markup(old), _without_markup(new))
    if _letters(before) == _letters(after):
        return False
    return _letters(_NUMBERING.sub(" ", before)) != _letters(_NUMBERING.sub(" ", after))


def _letters(text: str) -> list[int]:
    return sorted(b"".join(words_of(unescape(text))))


def _as_shown(document: Document, text: str) -> object:
    # Imported here because most edits are decided without lxml.
    from sitemapng.pages.content import describe_article, describe_page
    from sitemapng.pages.html import parse_html

    name, entry = document.path.lower(), Entry("https://example.org/")
    if name.endswith(_MARKDOWN):
        # Python-Markdown takes a fence with an unknown option for text.
        plain = _FENCE_OPTIONS.sub(r"\1", text)
        html = rendering.markdown_as_html(plain, is_python_markdown=document.is_python_markdown)
    elif name.endswith(".rst"):
        html = rendering.rest_as_html(text)
    else:
        html = text if name.endswith(_HTML) else rendering.as_code(text)
    html = _LOCAL_LINK.sub(lambda link: link[1] + _target(unquote(link[2]), document.path), html)
    if document.is_own and name.endswith(_HTML) and re.search("<(body|main)", html, re.I):
        describe_page(entry, parse_html(html), entry.url, images=False)
        return entry.content_hash
    describe_article(entry, html, images=False)
    unknown = " ".join(part for _, *parts in _UNKNOWN.findall(text) for part in parts)
    options = ((key, value.strip("\"'")) for key, value in _OPTION.findall(unknown))
    return entry.content_hash, [option for option in options if not _LOOKS.fullmatch(option[0])]


def _target(link: str, source: str) -> str:
    """One spelling for all links to a file. In Pelican's, a slash leads to the content folder."""
    path = _PELICAN_LINK.sub("", link := re.sub(r"^\|(\w+)\|", r"{\1}", link))
    if path.startswith("/") or path != link:
        for folder in Path(source).parents if path.startswith("/") else [Path(source).parent]:
            if os.path.isfile(file := os.path.normpath(folder / path.lstrip("/"))):
                return file
    return _MARKDOWN_LINK.sub(".md", path.removeprefix("./"))
