"""Match many rules against many paths. Only the paths that hold a rule's plain text are tried."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, groupby
from os.path import commonprefix

from msgspec import Struct

# This limits the depth of the tree.
_LONGEST_FRAGMENT = 100
# Plain text, and the longer ones that start with it.
_Node = tuple[str, list["_Node"]]


class Expression(Struct, frozen=True):
    """A regular expression for the start of a path, and plain text that every match has."""

    regex: re.Pattern[str]
    fragment: str = ""


class Texts:
    """A batch of paths, prepared once for any number of matchers."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.each = texts
        self.joined = "".join(texts)
        self._ends: list[int] = []

    def rows_with(self, fragment: str) -> Sequence[int]:
        """The positions of the texts that may hold it."""
        if fragment in ("", "/"):
            return range(len(self.each))
        ends = self._ends = self._ends or list(accumulate(map(len, self.each)))
        rows, position = [], self.joined.find(fragment)
        while position >= 0:
            rows.append(row := bisect_right(ends, position))
            position = self.joined.find(fragment, ends[row])
        return rows


class Matcher:
    """Expressions in a tree of their plain text. Where `/a` is missing, `/ab` is not sought."""

    def __init__(self, expressions: Iterable[Expression]) -> None:
        self._expressions = list(expressions)
        self._ranks: defaultdict[str, list[int]] = defaultdict(list)
        for rank, expression in enumerate(self._expressions):
            self._ranks[expression.fragment[:_LONGEST_FRAGMENT]].append(rank)
        self._tree = _tree(sorted(self._ranks), 0)

    def winners(self, texts: Texts) -> dict[int, int]:
        """For the position of each text that matches, that of the last expression to do so."""
        ranks: list[int] = []
        nodes, joined = self._tree.copy(), texts.joined
        for fragment, longer in nodes:
            if fragment in joined:
                nodes += longer
                ranks += self._ranks.get(fragment, ())
        found: dict[int, int] = {}
        for rank in sorted(ranks):
            expression = self._expressions[rank]
            rows = texts.rows_with(expression.fragment)
            matches = map(expression.regex.match, map(texts.each.__getitem__, rows))
            found.update(dict.fromkeys(compress(rows, matches), rank))
        return found


def _tree(fragments: list[str], shared: int) -> list[_Node]:
    """For sorted fragments that agree in their first `shared` characters."""
    nodes = []
    for _, group in groupby(fragments, lambda fragment: fragment[: shared + 1]):
        start = commonprefix(own := list(group))  # noqa: RUF071 (by characters, not by folders)
        nodes.append((start, _tree([each for each in own if each != start], len(start))))
    return nodes


def best_fragment(pieces: Iterable[str]) -> str:
    """The plain text that the fewest paths are likely to hold. All of them hold a slash."""
    return max(pieces, key=lambda piece: (len(piece), piece != "/"))


def with_gaps(pieces: Sequence[str], gap: str) -> str:
    """A regular expression for pieces with a repeated `gap` between them. It cannot hang.

    The earliest place for a middle piece is never worse than a later one, so none is tried again.
    """
    first, *rest = pieces
    middle = "".join(f"(?>{gap}*?{piece})" for piece in rest[:-1])
    return f"{first}{middle}{gap}*{rest[-1]}" if rest else first
