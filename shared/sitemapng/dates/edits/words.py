"""The words of a page or a file, in a form in which a source and its rendering are alike."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from operator import eq
from unicodedata import category

# So many words in a row are rarely alike by chance.
RUN = 4
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

# What a link or an image has in Markdown or reST, and its page does not show as text.
LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\]\([^()\s]*\)|\]\[[^][]*\]|<https?://[^<>]*>`")

Run = tuple[bytes, ...]

_MOST_REPLACEMENTS = 30
_ALL_ASCII = bytes(range(128))
_ASCII = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ")
    for byte in range(256)
)
_LAYOUT = b"\"',()\\"
_TAG = re.compile(r"<[^<>]*>")
_PRE = re.compile(r"<pre\b.*?(?:</pre>|\Z)", re.S)
_ID = re.compile(r'\sid="([\w.]+)"')
_ANCHOR = re.compile(r'<a [^<>]*?href="([^"]*)"[^<>]*>(.{0,1000}?)</a>', re.S)
_BETWEEN_LINKS = "sitemapngnextlink"
_NOT_TEXT = re.compile(
    r"""<(?:(script|style)\b|(td|span)\ class=["']?linenos?\b).*?(?:</(?:\1|\2)>|\Z)""", re.S
)


class _Spacing(dict[int, str]):
    """For `str.translate`: punctuation parts words, and some characters are words themselves."""

    def __missing__(self, code: int) -> str:
        kind = category(character := chr(code))[0]
        is_word = code > 127 and (kind == "S" or re.match(f"[{_UNSPACED}]", character))
        self[code] = " " if kind in "PZC" else f" {character} " if is_word else character.lower()
        return self[code]


_SPACING = _Spacing()


def words_of(text: str) -> list[bytes]:
    data = text.encode()
    others = set(data.translate(None, _ALL_ASCII).decode())
    changing = [each for each in others if _SPACING[ord(each)] != each]
    # Most texts have only a few such characters, and `str.translate` is slow.
    if len(changing) > _MOST_REPLACEMENTS:
        data, changing = text.translate(_SPACING).encode(), []
    for each in changing:
        data = data.replace(each.encode(), _SPACING[ord(each)].encode())
    return data.translate(_ASCII).split()


def phrase(text: str) -> bytes:
    """A text's words, in a form that can be looked for in `PageText.phrases`."""
    return b" %s " % b" ".join(words_of(text))


def runs_of(words: list[bytes], length: int = RUN) -> Iterator[Run]:
    return zip(*(islice(words, start, None) for start in range(length)), strict=False)


def without_layout(code: str) -> bytes:
    """Without what a formatter adds and removes."""
    return "".join(code.split()).encode().translate(None, _LAYOUT)


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def differing_parts(old: str, new: str) -> tuple[str, str]:
    """Both texts without the paragraphs that they start and end with alike, but for one each."""
    sides = [old.split("\n\n"), new.split("\n\n")]
    for _ in ("start", "end"):
        same = max(common_length(*sides) - 1, 0)
        sides = [side[same:][::-1] for side in sides]
    return "\n\n".join(sides[0]), "\n\n".join(sides[1])


def _text_of(markup: str) -> str:
    # If no text has a bare < or >, tags and text take turns, and splitting is thrice as fast.
    takes_turns = markup.count("<") == markup.count(">")
    text = (
        " ".join(markup.replace(">", "<").split("<")[::2]) if takes_turns else _TAG.sub(" ", markup)
    )
    # Highlighted code is full of these, and `unescape` makes a call for each.
    return html.unescape(text.replace("&quot;", '"').replace("&#39;", "'"))


class PageText:
    """What a page shows, from the HTML of its content."""

    def __init__(self, article: str, language: str | None = None) -> None:
        self.language = language
        if "<script" in article or "<style" in article or "lineno" in article:
            article = _NOT_TEXT.sub(" ", article)
        self._html = article
        self._text = _text_of(article)
        self.words = words_of(self._text)
        # The words that the page's own file lacks, once that is known.
        self.borrowed = set(self.words)

    def links_with(self, words: set[bytes]) -> list[str]:
        """The targets of the links whose text has one of the words."""
        links = _ANCHOR.findall(self._html) if words else ()
        # One call for all of them is several times as fast.
        texts = phrase(_text_of(f" {_BETWEEN_LINKS} ".join(text for _, text in links)))
        pairs = zip(links, texts.split(_BETWEEN_LINKS.encode()), strict=False)
        return [to for (to, _), text in pairs if not words.isdisjoint(text.split())]

    @cached_property
    def runs(self) -> set[Run]:
        return set(runs_of(self.words))

    @cached_property
    def pairs(self) -> set[Run]:
        return set(runs_of(self.words, 2))

    @cached_property
    def phrases(self) -> bytes:
        return b" %s " % b" ".join(self.words)

    @cached_property
    def code(self) -> bytes:
        return without_layout(self._text)

    @cached_property
    def code_lines(self) -> set[str]:
        blocks = (html.unescape(_TAG.sub("", block)) for block in _PRE.findall(self._html))
        return {line.strip() for block in blocks for line in block.split("\n")}

    @cached_property
    def anchors(self) -> set[str]:
        """For the id `shop.Tea.brew`, also `Tea.brew` and `brew`."""
        ids = [each.split(".") for each in _ID.findall(self._html)]
        return {".".join(names[start:]) for names in ids for start in range(len(names))}

    @cached_property
    def has_api_anchors(self) -> bool:
        return any("." in anchor for anchor in self.anchors)
