"""Whether an edit to a file that a page shows whole is one that a reader could see."""

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sitemapng.dates.edits.words import UNSPACED, differing_parts, squeezed, words_of
from sitemapng.model.entry import Entry

DOCUMENT_SUFFIXES = (
    ".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdoc", ".qmd", ".rmd", ".rst", ".adoc",
    ".asciidoc", ".ipynb",
)  # fmt: skip
_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S")
_FRONT_MATTER = re.compile(
    r"""\A\s*+(?P<fence>---|\+\+\+)[ \t]*\n (?=[ \t]*(?:\#|[\w"'.-]+[ \t]*[:=]))
        (?s:.*?) \n(?:(?P=fence)|\.\.\.)[ \t]*$
    # Pelican's forms: lines of `Key: value` at the top, or in reST below the title.
    | \A (?=(?:.+\n)*?(?i:title|date|slug|tags):) (?:[\w.-]+:.*\n?(?:[ \t]+\S.*\n?)*+)++
    | \A\s*+(?P<title>(?:.+\n){1,2}[=\#*~-]{3,}\n)\s*
      (?::[\w.-]+:(?!`).*\n?(?:[ \t]+\S.*\n?)*+)++""",
    re.X | re.M,
)
_KEY = re.compile(r"^:?([\w.-]+)[ \t]*[:=][ \t>|-]*(.*(?:\n++[ \t-].*)*)", re.M)
_SHOWN_KEYS = {"title", "description", "summary"}
_PLACEHOLDER = re.compile(r"\{[{%][^{}]*\}")
_CODE = r"(?:^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n(.*?)(?:^[ \t]*\1|\Z)|`([^`\n]+)`)"
# Below a list item, a note or a tab, an indented block is text.
_UNFENCED_CODE = {
    ".md": re.compile(
        r"(?:\A|^(?![-*+!?=:\[<>\d\s]).*\n\n)\n*((?:(?: {4}|\t).*(?:\n+|\Z))++)"
        r"|<(?:pre|code)\b[^<>]*>((?s:.*?))(?:</(?:pre|code)>|\Z)",
        re.M,
    ),
    ".rst": re.compile(
        r"^[ \t]*+(?:\.\. (?:code|code-block|sourcecode)::.*|(?!\.\. ).*::)(?:\n +:.*)*+"
        r"\n++((?:[ \t].*(?:\n+|\Z))++)",
        re.M,
    ),
}
_COMMENT_STARTS = ("<!--", "{#", "{/*", "[//]:", "[comment]:")
# An unclosed comment runs to the end, so that no text is searched twice.
_COMMENT = r"<!--.*?(?:-->|\Z)|\{#\s.*?(?:#\}|\Z)|\{/\*.*?(?:\*/\}|\Z)|\[(?://|comment)\]:[^\n]*"
_CODE_OR_COMMENT = re.compile(f"{_CODE}|{_COMMENT}", re.M | re.S)
_REST_COMMENT = re.compile(r"^\.\.(?: (?![\w:-]+::|[\[|]|_.*: +\S).*)?(?:\n[ \t]+\S.*)*$", re.M)
_FENCE = re.compile(r"""^[ \t>]*+(?:`{3,}+|~{3,}+)(?:.*?\btitle=("[^"\n]*"))?[^`\n]*+$""", re.M)
_TAG = re.compile(r"</?[a-zA-Z][\w-]*+(\s[^<>]*?)?/?>|<(https?://[^<>\s]*)>")
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:=("[^"]*+"|'[^']*+'|\S*+))?""")
# The attributes that only say how something looks.
_LOOKS = (
    "class",
    "style",
    "id",
    "markdown",
    "width",
    "height",
    "align",
    "target",
    "rel",
    "loading",
)
_MARKUP = re.compile(
    # Rules, underlines, a table's frame, and the marks that start a line.
    r"""^[ \t>|:]*+\+?([-=~^*_\#])(?:\1|[+|: \t])*+$ | ^[ \t]*+\| | \|[ \t]*+$
    | ^[ \t>]*(?:(?:\#+|[-*+]|\d\d?[.)]|!!!|\?\?\?\+?)[ \t])?
    | \.\.\ (?:code-block|code|sourcecode|highlight)::.* | :(?=:$)
    | (?<!\{)\{:?(?:\s*+(?:[.\#][\w-]++|(?:LOOKS)=(?:"[^"]*+"|[^\s}]++)))++\s*\}
    # Punctuation is no word, and a link can be spelled in several ways.
    | [.,;:!?](?=[*_"')\]]*(?:\s|\Z)) | (?<=\()\./ | (?:/index|/README)?\.md\b/? | /(?=[)\#])
    | [*_`\[\]()\\"'\u2018\u2019\u201c\u201d]""".replace("LOOKS", "|".join(_LOOKS)),
    re.X | re.M,
)
_UNSHOWN = re.compile(r"\]\([^()]*\)|\]\[[^][]*\]|\]: \S+|<[^<>]*>|\{[^{}]*\}|```.*")
_HEADING = re.compile(r"^#[ \t]+(.*)", re.M)


def is_visible_edit(old: str, new: str, name: str) -> bool:
    """`name` is the file's, and tells its format. In doubt, an edit is visible."""
    name = name.lower()
    if name.endswith((".html", ".htm")):
        return _content_hash(old) != _content_hash(new)
    if name.endswith(".ipynb"):
        old, new = _cells(old), _cells(new)
    elif not name.endswith(DOCUMENT_SUFFIXES):
        return _differ(old, new, _TOKEN.findall)
    old, new = _without_metadata(old), _without_metadata(new)
    clean = partial(_REST_COMMENT.sub, "") if name.endswith(".rst") else _without_comments
    if _differ(clean(old), clean(new), _prose):
        return True
    # In code, the characters of markup and of comments are shown like any other.
    before, after = _code_in(old, name), _code_in(new, name)
    return _has_new_code(before, after, old) or _has_new_code(after, before, new)


def shown_words(text: str) -> list[bytes]:
    """Roughly the words that a page has if it shows this whole text."""
    return words_of(_UNSHOWN.sub(" ", _without_comments(_without_metadata(text))))


def front_matter_of(text: str) -> str:
    found = _FRONT_MATTER.match(text)
    return found[0] if found else ""


def _differ(old: str, new: str, tokens_of: Callable[[str], list[str]]) -> bool:
    old, new = differing_parts(old, new)
    return tokens_of(old) != tokens_of(new)


def _without_comments(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        is_comment = found[0].startswith(_COMMENT_STARTS)
        is_closed = found[0].endswith(("-->", "}")) or found[0].startswith("[")
        return "" if is_comment and is_closed else found[0]

    has_any = any(start in text for start in _COMMENT_STARTS)
    return _CODE_OR_COMMENT.sub(kept, text) if has_any else text


def _without_metadata(text: str) -> str:
    found = _FRONT_MATTER.match(text)
    # A page that has nothing else, as many home pages do, is made from its front matter.
    if not found or not (body := text[found.end() :]).strip():
        return text
    # A macro can show any other key.
    keys = _SHOWN_KEYS.union(*map(_TOKEN.findall, _PLACEHOLDER.findall(body.lower())))
    pairs = ((key.lower(), value) for key, value in _KEY.findall(found[0]))
    shown = sorted((key != "title", key, value) for key, value in pairs if key in keys)
    # A title that repeats the heading adds nothing.
    heading = _prose(first[1]) if (first := _HEADING.search(body)) else None
    values = (value for _, _, value in shown if _prose(value) != heading)
    return "\n\n".join([found["title"] or "", *values, body])


def _prose(text: str) -> list[str]:
    def kept(tag: re.Match[str]) -> str:
        values = (
            value or key for key, value in _ATTRIBUTE.findall(tag[1] or "") if key not in _LOOKS
        )
        return f" {tag[2] or ' '.join(values)} "

    text = _TAG.sub(kept, text)
    return _TOKEN.findall(_MARKUP.sub(" ", html.unescape(_FENCE.sub(r"\1", text))))


def _has_new_code(before: dict[str, str], after: dict[str, str], old: str) -> bool:
    """Code that was there as text has only got new markup."""
    text = squeezed(old)
    return any(
        # A sign that was put before or after it makes other code.
        code not in text or any(code in other for other in before.keys() - after.keys())
        for code in after.keys() - before.keys()
    ) or any(_nests_anew(before[code], after[code]) for code in before.keys() & after.keys())


def _code_in(text: str, name: str) -> dict[str, str]:
    """Each block and span of code, by what is left of it without white space."""
    pieces = [block or span for _, block, span in _CODE_OR_COMMENT.findall(text)]
    unfenced = _UNFENCED_CODE[".rst" if name.endswith(".rst") else ".md"]
    pieces += map("".join, unfenced.findall(text))
    return {squeezed(piece): piece for piece in pieces if piece}


def _nests_anew(old: str, new: str) -> bool:
    """In Python and YAML, the same lines mean something else if they nest otherwise."""
    levels = []
    for code in (old, new):
        indents = [len(line) - len(line.lstrip()) for line in code.split("\n") if line.strip()]
        levels.append(list(map(sorted(set(indents)).index, indents)))
    return len(levels[0]) == len(levels[1]) and levels[0] != levels[1]


def _content_hash(page: str) -> str | None:
    from sitemapng.pages.content import describe_page
    from sitemapng.pages.html import parse_html

    describe_page(entry := Entry("https://example.org/"), parse_html(page), entry.url, images=False)
    return entry.content_hash


def _cells(notebook: str) -> str:
    """A notebook's cells as Markdown, without its counters and settings."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        parts = []
        for cell in json.loads(notebook)["cells"]:
            outputs = [each.get("text") or each.get("data") for each in cell.get("outputs", ())]
            text = "".join(cell["source"])
            parts.append(text if cell["cell_type"] == "markdown" else f"```\n{text}{outputs}\n```")
        return "\n\n".join(parts)
    return notebook
