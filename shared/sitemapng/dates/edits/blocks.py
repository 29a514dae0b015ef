"""Cut two versions of a Markdown file down to the blocks in which they differ.

To render a whole page costs as much as to build it, and most edits touch one paragraph.
"""

import re
from collections import Counter
from collections.abc import Iterator

# A block can start after an empty line, unless the line goes on with a list, a quote or a note.
_BETWEEN_BLOCKS = re.compile(r"\n\n(?![\s>:]|[*+-]\s|\d+[.)]\s)")
# The marks of what goes on across empty lines: fences, comments and elements.
_MARK = re.compile(r"````*+(?![^`\n]*`)|~~~+|<!--|-->|<(?P<end>/?)(?P<tag>[a-zA-Z][\w-]*+)(?![:@])")
_LONGEST_LINE = 1_000
_WITHOUT_END_TAG = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta"}
_WITHOUT_END_TAG |= {"param", "source", "track", "wbr"}
_DEFINITION = re.compile(r"^[ \t>*+\d.-]*+\[([^][]*+)\]:", re.M)
_LABEL = re.compile(r"\[([^][]*+)\]")
_SHOWS_TEXT = re.compile(r"\A[^<{!]*?\w|>\w|^```", re.M)


def differing_blocks(old: str, new: str) -> tuple[str, str]:
    """Both texts with a word in place of each block that they share."""
    before, after = list(_blocks(old)), list(_blocks(new))
    in_old, in_new = Counter(before), Counter(after)
    shared = [block for block, count in in_old.items() if count == in_new[block]]
    changed = (in_old.keys() | in_new).difference(shared)
    labels = {_folded(label) for block in changed for label in _defined_in(block)}
    replaced = (block for block in shared if _stands_alone(block, labels))
    words = {block: f"same{number} " for number, block in enumerate(replaced)}
    return _joined(before, words), _joined(after, words)


def _stands_alone(block: str, changed_labels: set[str]) -> bool:
    """Whether it shows text, and no other block has a say in that, nor it in theirs."""
    used = _LABEL.findall(block) if changed_labels else ()
    # A footnote can hold a changed link, and is shown only if something refers to it.
    if any(label.startswith("^") or _folded(label) in changed_labels for label in used):
        return False
    return bool(_SHOWS_TEXT.search(block)) and not _defined_in(block)


def _defined_in(block: str) -> list[str]:
    """The labels of links and footnotes."""
    return _DEFINITION.findall(block) if "]:" in block else []


def _folded(label: str) -> str:
    return "".join(label.casefold().split())


def _joined(blocks: list[str], words: dict[str, str]) -> str:
    """The words that follow each other make one paragraph."""
    return "".join(words.get(block) or f"\n\n{block}\n\n" for block in blocks)


def _blocks(text: str) -> Iterator[str]:
    """Parts that a parser reads alike wherever they stand. In doubt, the rest is one part."""
    pieces: list[str] = []
    open_marks: list[str] = []
    for piece in _BETWEEN_BLOCKS.split(text):
        pieces.append(piece)
        for mark in _MARK.finditer(piece):
            _follow(mark, open_marks)
        if not open_marks:
            yield "\n\n".join(pieces).strip("\n")
            pieces.clear()
    yield "\n\n".join(pieces)


def _follow(mark: re.Match[str], open_marks: list[str]) -> None:
    """`open_marks` has the outermost element, once for each level, and then a fence or comment."""
    last, tag = open_marks[-1] if open_marks else "", (mark["tag"] or "").lower()
    if last == "<!--":
        if mark[0] == "-->":
            open_marks.pop()
    elif mark[0][0] in "`~":
        before, after = _rest_of_line(mark)
        if last == before + mark[0] and not after.strip():
            open_marks.pop()
        elif not (last.endswith(("`", "~")) or before.strip(" \t>")):
            open_marks.append(before + mark[0])
    elif last.endswith(("`", "~")):
        return
    elif mark[0] == "<!--" or (tag and tag == last and not mark["end"]):
        open_marks.append(tag or mark[0])
    elif tag and tag == last:
        open_marks.pop()
    elif tag and not (last or mark["end"] or tag in _WITHOUT_END_TAG):
        before = _rest_of_line(mark)[0].strip()
        if not before or (before[0], before[-1]) == ("<", ">"):
            open_marks.append(tag)


def _rest_of_line(mark: re.Match[str]) -> tuple[str, str]:
    text, start, end = mark.string, mark.start(), mark.end()
    before, after = text[max(start - _LONGEST_LINE, 0) : start], text[end : end + _LONGEST_LINE]
    return before.rpartition("\n")[2], after.partition("\n")[0]
