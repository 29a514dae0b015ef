"""Whether an edit to a file that a page shows only in part is an edit to that part."""

import re
from collections import Counter
from functools import cached_property

from sitemapng.dates.words import (
    RUN,
    PageText,
    Run,
    differing_parts,
    phrase,
    runs_of,
    without_layout,
    words_of,
)

_SHORTEST_LINE = 8
_MAX_LINES = 200
_WORDS_OF_A_VALUE = 3
_SHARE_OF_MEMBERS = 0.7
_LINK = re.compile(r"\]\([^()\s]*\)")
_LINE_COMMENT = re.compile(r"(?<!\S)(?:#|//) .*")
_DOCSTRING = re.compile(r'"""(.*?)"""', re.S)
_PUBLIC = re.compile(r"^(?: {4})?(?:class|def|async def) ([^\W_]\w*)", re.M)
# A whole URL, or the last name in a relative link, which a generator keeps.
_TARGET = re.compile(r"(https?://[^\s<>\"'`)\]]+)|\]\((?!http)(?:[^()\s]*[/#])?([\w-]+)[^()\s]*\)")


class Edit:
    """Two versions of a file. Many pages can ask about one edit."""

    def __init__(self, old: str, new: str) -> None:
        self._whole_old, self._whole_new = old, new
        self._old, self._new = differing_parts(old, new)
        # The edge of a docstring is a word, so that no run leads from it into the code around it.
        self._old_words, self._new_words = (
            words_of(_LINK.sub(" ", text).replace('"""', " 0edge "))
            for text in (self._old, self._new)
        )

    def is_shown_on(self, page: PageText) -> bool:
        if (shown := self._new_runs & page.runs) and not shown <= self._all_old_runs:
            return True
        return (
            not self._runs_beside_a_cut.isdisjoint(page.runs)
            or not self._pairs_of_a_new_value.isdisjoint(page.pairs)
            or any(line in page.code for line in self._new_lines)
            or any(target in page.html for target in self._new_targets)
            or any(summary in page.phrases for summary in self._new_docstrings)
            or self._removes_a_member_of(page)
        )

    def has_value_on(self, page: PageText) -> bool:
        """For a data file, whose values a page shows in an order of its own."""
        gained, lost = self._counted_words
        # Nothing tells whether the page showed an item that is gone.
        return lost.total() > gained.total() or not page.borrowed.isdisjoint(gained)

    @cached_property
    def fresh_words(self) -> set[bytes]:
        """The words that the file did not have before, outside its comments."""
        return set(words_of(_LINE_COMMENT.sub("", self._new))).difference(self._all_old_words)

    def _removes_a_member_of(self, page: PageText) -> bool:
        """A page that shows the rest of a module has shown what was removed from it."""
        if not (set(_PUBLIC.findall(self._old)) - set(_PUBLIC.findall(self._whole_new))):
            return False
        names = list(map(phrase, _PUBLIC.findall(self._whole_new)))
        return sum(name in page.phrases for name in names) >= _SHARE_OF_MEMBERS * len(names)

    @cached_property
    def _new_docstrings(self) -> list[bytes]:
        """The first paragraphs of those that changed. A page that has one shows the rest too."""
        old, new = (set(_DOCSTRING.findall(text)) for text in (self._whole_old, self._whole_new))
        changed = {phrase(text): text for text in new - old}
        for text in old - new:
            changed.pop(phrase(text), None)
        summaries = (phrase(text.strip().partition("\n\n")[0]) for text in changed.values())
        return [summary for summary in summaries if summary.strip()]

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
    def _runs_beside_a_cut(self) -> set[Run]:
        """Removed text is on no page, but the words that led up to it, or away from it, are."""
        lost = self._counted_words[1]
        cut = set(runs_of(self._old_words, RUN + 1)).difference(runs_of(self._new_words, RUN + 1))
        before = {run[:-1] for run in cut if run[-1] in lost}
        after = {run[1:] for run in cut if run[0] in lost}
        return (before | after).intersection(runs_of(self._new_words))

    @cached_property
    def _pairs_of_a_new_value(self) -> set[Run]:
        """A short value, such as a default, is shown with hardly any of the words around it."""
        gained = self._counted_words[0]
        if gained.total() > _WORDS_OF_A_VALUE:
            return set()
        pairs = set(runs_of(self._new_words, 2)).difference(runs_of(self._old_words, 2))
        return {pair for pair in pairs if pair[0] in gained or pair[1] in gained}

    @cached_property
    def _new_lines(self) -> list[str]:
        """Code can change without a change to its words."""
        lines = set(self._new.split("\n")).difference(self._old.split("\n"))
        if len(lines) > _MAX_LINES:
            return []
        old = without_layout(self._whole_old)
        long = (line for line in map(without_layout, lines) if len(line) >= _SHORTEST_LINE)
        return [line for line in long if line not in old]

    @cached_property
    def _new_targets(self) -> list[str]:
        new = set(_TARGET.findall(self._new)).difference(_TARGET.findall(self._whole_old))
        return [f'="{url}"' if url else name for url, name in new]
