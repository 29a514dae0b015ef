"""Problems as values, so that each front end can log them its own way."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct, json

from sitemapng.model.display import printable

Level = Literal["info", "warning"]
MAX_PROBLEMS_OF_A_KIND = 50


class SitemapError(Exception):
    """A failure that the user can fix. Front ends show its message and no traceback."""

    def __str__(self) -> str:
        return printable(super().__str__())


class MissingExtraError(SitemapError):
    """A feature needs packages that come with an extra."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the extra "{extra}". Install sitemapng again with it: in a clone, '
            f'run pip install ".[{extra}]", or write sitemapng[{extra}] before its git URL.'
        )


class Problem(Struct, frozen=True):
    """Something to tell the user that does not stop the run."""

    code: str
    message: str
    source: str | None = None
    level: Level = "warning"

    def __str__(self) -> str:
        return printable(f"{self.source}: {self.message}" if self.source else self.message)


class Problems:
    """Collects problems. A million bad rows give a short list and a count."""

    def __init__(self) -> None:
        self._kept: list[Problem] = []
        self._counts: Counter[tuple[str, Level]] = Counter()

    def warn(self, code: str, message: str, source: str | None = None) -> None:
        self._add(Problem(code, message, source))

    def info(self, code: str, message: str, source: str | None = None) -> None:
        self._add(Problem(code, message, source, "info"))

    def absorb(self, other: "Problems") -> None:
        """Add the problems that a worker found."""
        expected = self._counts + other._counts
        for problem in other._kept:
            self._add(problem)
        self._counts = expected

    def since(self, earlier: "Problems") -> "Problems":
        """The problems added since the snapshot `earlier`."""
        added = Problems()
        added._kept = self._kept[len(earlier._kept) :]
        added._counts = self._counts - earlier._counts
        return added

    def count(self, level: Level) -> int:
        return sum(count for (_, own), count in self._counts.items() if own == level)

    @property
    def counts(self) -> dict[Level, int]:
        return {"warning": self.count("warning"), "info": self.count("info")}

    def to_json(self) -> bytes:
        return json.encode((self._kept, list(self._counts.items())))

    @classmethod
    def from_json(cls, data: bytes) -> "Problems":
        made = cls()
        made._kept, counts = json.decode(
            data, type=tuple[list[Problem], list[tuple[tuple[str, Level], int]]]
        )
        made._counts.update(dict(counts))
        return made

    def _add(self, problem: Problem) -> None:
        kind = (problem.code, problem.level)
        self._counts[kind] += 1
        if self._counts[kind] <= MAX_PROBLEMS_OF_A_KIND:
            self._kept.append(problem)

    def __iter__(self) -> Iterator[Problem]:
        yield from self._kept
        for (code, level), count in self._counts.items():
            if (more := count - MAX_PROBLEMS_OF_A_KIND) > 0:
                yield Problem(code, f"and {more:,} more messages of the kind '{code}'", level=level)


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    matches = get_close_matches(str(word).lower(), list(choices), n=1)
    return matches[0] if matches else None


def suggest(word: object, choices: Iterable[str]) -> str:
    """The hint to append to a message about an unknown name."""
    names = sorted(choices)
    if match := nearest(word, names):
        return f"Did you mean '{match}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
