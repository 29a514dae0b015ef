"""Find the few tags of a page that matter, without parsing it. `facts` says what they mean."""

import re

from sitemapng.model.values import ROBOT_NAMES

_MAX_TAG_BYTES = 4_096
_END_OF_TITLE = re.compile(rb"</title", re.I)
# <base>, <link> and <meta>. The first letter stands apart, as that rules out most tags fastest.
# A match that does not end in > has met a <, so only a parser can tell where that tag ends.
_TAG = re.compile(rb"""<[BLMblm](?i:ase|ink|eta)(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>?""")
# A tag that can keep a page out has one of these, unless a character reference spells it.
_OBJECTING = (b"<base", *map(str.encode, ROBOT_NAMES), b"refresh", b"&#")
_STATEMENT = re.compile(b"|".join(_OBJECTING) + b"|canonical|date|time|modified|generator|hreflang")
_HREF = re.compile(rb'href\s*=\s*("[^"]*"|[^\s>]*)', re.I)
_THEME_SCRIPT = re.compile(rb"<script[^>]*\sid=[\"']?")


def up_to_last_statement(html: bytes) -> bytes:
    """The page up to its last relevant tag, which is seldom past its head."""
    end = title.end() + len(">") if (title := _END_OF_TITLE.search(html)) else 0
    for tag in _TAG.finditer(html, end):
        if not tag[0].endswith(b">"):
            return html
        if _STATEMENT.search(tag[0].lower()):
            end = tag.end()
    # A <time> can have its date as its text.
    if (time := html.rfind(b"dateModified")) >= 0 and html.rfind(b"<time", 0, time) >= 0:
        end = max(end, html.find(b"</time", time))
    return html[:end]


def may_object(html: bytes, url: str) -> bool:
    """A quick test: False if no tag can keep the page from being listed as `url`."""
    own = url.encode(errors="replace")
    for tag in (tags := _TAG.findall(html)):
        if not tag.endswith(b">"):
            return True
        if b"canonical" in tag.lower() and _HREF.findall(tag) not in ([b'"%s"' % own], [own]):
            return True
    text = b"".join(tags).lower().replace(b"&#39;", b"'")
    return any(word in text for word in _OBJECTING)


def theme_reads_sitemap(html: bytes) -> bool:
    """Material, and every theme built on it, ends a page with a script of its settings."""
    return theme_settings(html) > 0


def theme_settings(html: bytes) -> int:
    """Where the id of that script is, or 0."""
    found = len(html)
    # From the end, as that is fast. A site's own script may name the id after it.
    while (found := html.rfind(b"__config", 0, found)) > 0:
        start = html.rfind(b"<", max(0, found - _MAX_TAG_BYTES), found)
        if start >= 0 and _THEME_SCRIPT.fullmatch(html, start, found):
            return found
    return 0
