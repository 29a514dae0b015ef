"""Find keys that exclude a page in front matter that the generator may have treated as text."""

import re

from sitemapng.model.values import ROBOT_NAMES

_ROBOTS = "|".join(ROBOT_NAMES)
_TOP = re.compile(
    r"""
    # Empty lines and comments: HTML, Jinja, Markdown and, right above a key, YAML.
    (?: \s*\n | \ {0,3}(?s: <!--.*?--> | \{\#.*?\#\} ) | \[(?://|comment)\]:.*
      | (?:\#.*\n)+ (?=\s*---[ \t]*\n[ ]*\S+:) )*+
    (?:
        # Up to the closing dashes or, where those are missing, to the first empty line.
        \ {0,3}(?:---+|\+\+\+)[ \t]*\n
        (?P<fenced> (?:(?!\ *(?:---|\+\+\+|```|~~~)).*\n){0,200}+ (?=\ *(?:---|\+\+\+))
          | (?:[ \t]*\S.*\n?){1,200}+ )
        # Lines of `key: value`, which in reST stand below the title.
      | (?: (?:.+\n){1,2} [=\#*~-]{3,}\n \s* (?=:) )?
        (?P<bare> \ {0,3}:?[\w.-]+\ *:.*\n? (?:(?![ \t]*(?:```|~~~))[ \t]*\S.*\n?){0,200}+ )
    )""",
    re.X,
)
_KEY = rf"sitemap(?:\.\w+)?|private|password|draft|noindex|{_ROBOTS}"
_WISH = re.compile(rf"""^[ \t]*[:"']?({_KEY})["']?[ \t]*[:=](.*)""", re.M | re.I)
# The rest of a `sitemap` table: a yes or no in it, or alone on the next line.
_IN_TABLE = re.compile(
    r"""^[ \t]*sitemap[ \t]*:
    (?: (?:.*\n[ \t])*?.*\benabled["']?[ \t]*:[ \t"']* | [ \t]*\n[ \t]+(?=\w+[ \t]*$) ) (\w+)""",
    re.M | re.I | re.X,
)
_META_TAG = re.compile(rf"""\bname["']?[ \t]*:[ \t"']*(?:{_ROBOTS})\b""", re.I)
_MULTIMARKDOWN = re.compile(r"(?: {0,3}[\w-]+:.*\n?(?: {4}.*\n?)*)+")
_YAML_WORDS = {"false": False, "null": None, "~": None}
_SENTENCE = re.compile(r"\w \w")


def top_wishes(source: str) -> dict[str, object]:
    """Our keys in what looks like metadata at the top of a source, valid or not."""
    if not (top := _TOP.match(source.replace("\r\n", "\n"))):
        return {}
    if top["bare"] is None:
        return _parse_keys(top["fenced"])
    # With no dashes around it, "Password: ask your admin" is the page's text.
    wishes = _parse_keys(top["bare"])
    return {key: value for key, value in wishes.items() if not _SENTENCE.search(str(value))}


def multimarkdown_wishes(markdown: str) -> dict[str, object]:
    """From the lines of `key: value` that open a file. MkDocs reads them, and Zensical does not."""
    found = _MULTIMARKDOWN.match(markdown)
    return _parse_keys(found[0]) if found else {}


def _parse_keys(lines: str) -> dict[str, object]:
    wishes: dict[str, object] = {}
    for key, value in _WISH.findall(lines):
        text = value.partition(" #")[0].strip(" \t\"'[]")
        wishes[key.lower()] = _YAML_WORDS.get(text.lower(), text)
    if enabled := _IN_TABLE.search(lines):
        wishes["sitemap"] = enabled[1]
    elif str(wishes.get("sitemap")).startswith("{"):
        wishes["sitemap"] = ""
    if _META_TAG.search(lines):
        wishes["meta"] = {"robots": re.findall(r"\bnoindex\b|\bnone\b", lines, re.I)}
    return wishes
