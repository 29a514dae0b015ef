"""Whether an edit to a file that a page shows only in part is an edit to that part."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES
from sitemapng.dates.edits.python_members import ModuleEdit
from sitemapng.dates.edits.words import (
    LINK,
    PageText,
    Run,
    differing_parts,
    phrase,
    runs_of,
    without_layout,
    words_of,
)

_WORDS_OF_A_VALUE = 3
_MAX_CHANGED_LINES = 500
_IMAGES = re.compile(r"\s*\[?!\[.*\)\s*")
_STRING = re.compile(r"""[=(,] ?(["'])((?!\1).*?)\1""")
_LINE_COMMENT = re.compile(r"(?<!\S)(?:#|//) .*")
# What follows such a line is code, which a page of the API need not show.
_LEADS_INTO_CODE = re.compile(r"""\"{3}|'{3}|^\s*(?:(?:async )?def |class |@|".*"$)""")


class Edit:
    """Two versions of a file. Many pages can ask about one edit."""

    def __init__(self, old: str, new: str, name: str) -> None:
        self._whole_old, self._whole_new = old, new
        self._module = ModuleEdit(old, new, name) if name.endswith((".py", ".pyi")) else None
        self._is_document = name.endswith(DOCUMENT_SUFFIXES)
        self._old, self._new = differing_parts(old, new)
        self._old_words, self._new_words = (
            words_of(LINK.sub(" ", text)) for text in (self._old, self._new)
        )

    def is_shown_on(self, page: PageText) -> bool:
        if (shown := self._new_runs & page.runs) and not shown <= self._all_old_runs:
            return True
        return (
            not self._pairs_of_a_new_value.isdisjoint(page.pairs)
            or self._has_touched_line_on(page)
            or self._has_changed_code_on(page)
            or bool(self._module and self._module.is_shown_on(page))
        )

    def brings_any_of(self, words: set[bytes]) -> bool:
        """Whether the file did not have one of them before, and now has it outside its comments."""
        fresh = words & self._fresh_words
        return bool(fresh) and not fresh.issubset(self._all_old_words)

    def has_value_on(self, page: PageText) -> bool:
        """For a data file, whose values a page shows in an order of its own."""
        gained, lost = self._counted_words
        # Nothing tells whether the page showed an item that is gone.
        return lost.total() > gained.total() or not page.borrowed.isdisjoint(gained)

    def _has_touched_line_on(self, page: PageText) -> bool:
        """What the file also says elsewhere can be on the page by chance."""
        shown = (words for words in self._touched_lines if words in page.phrases)
        return any(self._whole_phrase.count(words) == 1 for words in shown)

    def _has_changed_code_on(self, page: PageText) -> bool:
        shown = () if self._is_document else page.code_lines & self._changed_lines
        return any(self._line_counts[line] == 1 and words_of(line) for line in shown)

    @cached_property
    def _fresh_words(self) -> set[bytes]:
        return set(words_of(_LINE_COMMENT.sub("", self._new))).difference(self._old_words)

    @cached_property
    def _changed_lines(self) -> set[str]:
        """Those that differ in any way, even in their indentation."""
        return set(map(str.strip, set(self._new.split("\n")).difference(self._old.split("\n"))))

    @cached_property
    def _line_counts(self) -> Counter[str]:
        return Counter(map(str.strip, self._whole_new.split("\n")))

    @cached_property
    def _whole_phrase(self) -> bytes:
        return phrase(LINK.sub(" ", self._whole_new))

    @cached_property
    def _all_old_words(self) -> list[bytes]:
        return words_of(self._whole_old)

    @cached_property
    def _new_runs(self) -> set[Run]:
        return set(runs_of(self._new_words)).difference(runs_of(self._old_words))

    @cached_property
    def _all_old_runs(self) -> set[Run]:
        return set(runs_of(self._all_old_words))

    @cached_property
    def _counted_words(self) -> tuple[Counter[bytes], Counter[bytes]]:
        old, new = Counter(self._old_words), Counter(self._new_words)
        return new - old, old - new

    @cached_property
    def _pairs_of_a_new_value(self) -> set[Run]:
        """A short value is shown with hardly any of the words around it."""
        gained = self._counted_words[0]
        if gained.total() > _WORDS_OF_A_VALUE:
            return set()
        pairs = set(runs_of(self._new_words, 2)).difference(runs_of(self._old_words, 2))
        return {pair for pair in pairs if pair[0] in gained or pair[1] in gained}

    @cached_property
    def _touched_lines(self) -> set[bytes]:
        """A page that has one of these phrases shows a changed line, or the place of a lost one."""
        old_lines, new_lines = (
            ["\0", *filter(str.strip, text.split("\n")), "\0"] for text in (self._old, self._new)
        )
        pairs = set(pairwise(new_lines)).difference(pairwise(old_lines))
        if len(pairs) > _MAX_CHANGED_LINES:
            return set()
        # An image has no words, so only its neighbours tell whether it is shown.
        kept, lines = {*old_lines, *filter(_IMAGES.fullmatch, new_lines)}, set[str]()
        old = without_layout("".join(old_lines))
        for pair in pairs:
            # Whether a change to a document is only one of layout, its rendering will tell.
            if self._is_document or without_layout("".join(pair)) not in old:
                lines.update(set(pair) - kept or pair)
        found = {phrase(LINK.sub(" ", each)) for each in lines if not _LEADS_INTO_CODE.search(each)}
        # Of a line of code, such as a command's option, a page can show only the strings.
        found.update(phrase(text) for line in lines for _, text in _STRING.findall(line))
        # One word of code can be on the page by chance.
        fewest = 1 if self._is_document else 2
        return {each for each in found if len(each.split()) >= fewest}
