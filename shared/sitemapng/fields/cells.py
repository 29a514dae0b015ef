"""Tell URLs from the other text in people's lists: titles, totals, rules and unsplit rows."""

import re

from sitemapng.model.entry import CHANGEFREQS
from sitemapng.model.limits import MAX_URL_LENGTH
from sitemapng.model.values import PLACEHOLDERS

# In a table, a # needs its space: #N/A and #12 are values.
COMMENTS = ("# ", "// ", "```")
_DATE = r"(\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})"
_SURE = re.compile(r"https?://|\.{0,2}/(?!/ )", re.I)
_RELATIVE = re.compile(r'([\w~%@?]|\.\w)[^\s\\<>"]*(?<![.:!])')
_FOOTER = re.compile(rf"url|(sub)?total[es]?|sum|summe|gesamt|{_DATE}", re.I)
_NEXT_CELL = re.compile(
    rf'[,;| ]"?({_DATE}(?![\w/.-]*[/a-z])|https?://)|[,;|] ?({"|".join(CHANGEFREQS)})([,;|]|$)| /'
)


def is_comment(line: str) -> bool:
    text = line.strip()
    return not text or text.startswith(("#", *COMMENTS))


def is_surely_url(text: str) -> bool:
    return bool(_SURE.match(text))


def may_be_url(text: str) -> bool:
    """Be strict: any text is a valid relative URL, so a mistake would list a dead link."""
    if _SURE.match(text):
        return True
    text = text[:MAX_URL_LENGTH]
    return bool(_RELATIVE.fullmatch(text) and not (_FOOTER.fullmatch(text) or text in PLACEHOLDERS))


def holds_several_cells(text: str) -> bool:
    """Whether a URL is followed by a date, another URL or the like. A query can hold those."""
    if "\t" in text:
        return True
    path = text[:MAX_URL_LENGTH].partition("?")[0]
    if match := _NEXT_CELL.search(path):
        before = path[: match.start()].strip(',;|" ')
        # "Exported 2024-05-01" is a sentence.
        return may_be_url(before) and ("/" in before or match[0][0] != " ")
    return False
