"""The functions, classes and constants of a Python module, as a page of its API shows them."""

import re
from typing import NamedTuple

from sitemapng.dates.edits.words import PageText, phrase, without_layout

_SHARE_OF_A_WHOLE_MODULE = 0.7
# Parsing each version of each module would take several times as long.
_MEMBER = re.compile(
    r"""^[ \t]*+(?: (?:async\ )?(?:def|class)\ (\w+) ((?s:.{0,2000}?)):[ \t]*(?:\#.*)?$
                  | (?:self\.)?(\w+) (\ ?[:=].*) (?=\s*+r?["']{3}) )
    (?: \s*+r?("{3}|'{3}|")((?s:.*?))(?:\5|\Z) )?""",
    re.M | re.X,
)
_COMMENT = re.compile(r" #.*")


class _Member(NamedTuple):
    name: bytes
    is_public: bool
    signature: str
    summary: bytes
    docstring: bytes

    def is_on(self, page: PageText) -> bool:
        return self.name in page.phrases and (
            self.summary in page.phrases if self.summary.strip() else self.is_public
        )


class MemberChanges:
    def __init__(self, old: str, new: str) -> None:
        before, after = _members(old), _members(new)
        self._changed = after - before
        self._documented = [each for each in after if each.is_public and each.summary.strip()]
        documented_before = {
            each.name for each in before if each.is_public and each.summary.strip()
        }
        self._has_lost = bool(documented_before - {each.name for each in self._documented})

    def are_shown_on(self, page: PageText) -> bool:
        if any(member.is_on(page) for member in self._changed):
            return True
        # A page that shows the rest of a module has shown what was removed from it.
        shown = sum(member.is_on(page) for member in self._documented if self._has_lost)
        return self._has_lost and shown >= _SHARE_OF_A_WHOLE_MODULE * len(self._documented)


def _members(module: str) -> set[_Member]:
    return {
        _Member(
            phrase(name or constant),
            not (name or constant).startswith("_"),
            without_layout(_COMMENT.sub("", signature or value)),
            phrase(docstring.strip().partition("\n\n")[0]),
            phrase(docstring),
        )
        for name, signature, constant, value, _, docstring in _MEMBER.findall(module)
    }
