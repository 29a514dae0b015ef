"""gitignore-style patterns on the URL path below the base."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress
from unicodedata import normalize
from urllib.parse import unquote

from sitemapng.model.limits import MAX_URL_LENGTH
from sitemapng.model.matching import Expression, Matcher, Texts, best_fragment, with_gaps
from sitemapng.model.spellings import INDEX, unescaped

# One character of a name: escaped, a class, or plain.
_TOKEN = re.compile(r"\\.|\[[!^]?\]?[^\]]*\]|.", re.S)
# One character of a class, or a range.
_MEMBER = re.compile(r"(.)(?:-(.))?", re.S)
_ANY_FOLDERS = "**"


class Paths:
    """A batch of encoded paths below the base, to match with any number of `Patterns`.

    A page is also known by its path with the query, and by its file.
    """

    def __init__(self, paths: Sequence[str], files: Sequence[str | None] = ()) -> None:
        joined = "\n".join(paths)
        with_query = [row for row, path in enumerate(paths) if "?" in path] if "?" in joined else []
        names = [*paths, *(paths[row] for row in with_query)]
        for row in with_query:
            names[row] = names[row].partition("?")[0]
        if "%" in joined:
            names = [_composed(unescaped(name)) if "%" in name else name for name in names]
        with_file = [
            row
            for row in compress(range(len(files)), files)
            if not f"/{files[row]}".endswith(f"/{INDEX}")
        ]
        names += [_composed(files[row] or "") for row in with_file]
        self.texts = Texts(["/" + name for name in names])
        self._count = len(paths)
        self._further = [*with_query, *with_file]

    def row_of(self, name: int) -> int:
        return name if name < self._count else self._further[name - self._count]


class Patterns:
    """A list of patterns, or one text with a pattern on each line. `/` is the home page.

    The last pattern that matches decides. One that names a page holds for all its spellings:
    `/a`, `/a/` and `/a.html`.
    """

    def __init__(self, patterns: str | Iterable[str]) -> None:
        lines = patterns.splitlines() if isinstance(patterns, str) else patterns
        self.lines = [line.strip() for line in lines if line.strip()]
        rules = [line for line in self.lines if not line.startswith("#")]
        self._matcher = Matcher(map(_expression_for, rules))
        self._selecting = [None if line[0] == "!" else line for line in rules]

    def __bool__(self) -> bool:
        return bool(self.lines)

    def select(self, paths: Paths) -> dict[int, str]:
        """The pattern that selects each of the paths, by the path's position."""
        winners = self._matcher.winners(paths.texts).items()
        return {
            paths.row_of(name): line for name, rank in winners if (line := self._selecting[rank])
        }

    def match(self, below_base: str, file: str | None = None) -> str | None:
        """The pattern that selects one encoded path. `file` is the page's file, if it is known."""
        return self.select(Paths([below_base], [file])).get(0) if self.lines else None


def _expression_for(line: str) -> Expression:
    # Either would match nothing, so pages meant to be excluded would be listed.
    if re.match(r"!?https?://", line, re.I):
        raise ValueError(
            "a pattern must be a path below the base URL, such as /private/, not a URL"
        )
    if len(line) > MAX_URL_LENGTH:
        raise ValueError("a pattern is longer than any URL")
    rule = _composed(unquote(re.sub(r"^\./", "/", line.removeprefix("!"))))
    if not rule or re.search(r"(?<!\\)(\\\\)*\\$", rule):
        raise ValueError("a pattern cannot be empty, or end with a backslash")
    if re.search(r"(?<!\\)\[[^\]]*\[:\w+:\]", rule):
        raise ValueError("a named class such as [[:digit:]] is not supported. Write [0-9]")
    if rule in ("*", _ANY_FOLDERS, "/**"):
        return Expression(re.compile(""))
    names = [name for name in rule.split("/") if name]
    if "/" not in rule.rstrip("/") and not rule.startswith("/"):
        names.insert(0, _ANY_FOLDERS)
    *above, last = names or [INDEX]
    if last == _ANY_FOLDERS:
        # Unlike git, `a/**/` takes the page `a/` and the files in it too.
        has_folder = rule[-1] != "/" or set(above) - {_ANY_FOLDERS}
        return _expression(above if has_folder else [*above, "*"], "/")
    is_one_name = not re.search(r"[*?\[]", last)
    if rule.endswith("/") and names:
        return _expression(names, r"(?:/|(?<!/index)\.html\Z" + r"|\Z" * is_one_name + ")")
    if last == INDEX:
        is_one_page = bool(above) and not re.search(r"[*?\[]", above[-1])
        return _expression(above, rf"(?:/|/{re.escape(INDEX)}){'?' * is_one_page}\Z")
    if is_one_name and last.endswith(".html"):
        page = [*above, last.removesuffix(".html")]
        return _expression(page, rf"(?:\.html/|(?:\.html|/|/{re.escape(INDEX)})?\Z)")
    # The home page has no name, and `/*` is meant to take it too.
    return _expression(names, r"(?:/|(?:\.html)?\Z)", or_home=rule == "/*")


def _expression(names: list[str], end: str, *, or_home: bool = False) -> Expression:
    """For a path that has these names, each after a slash, and then `end`."""
    # Between two `**` stands a stretch of names. Plain text is noted with a NUL for each wildcard.
    stretches, plain = [""], ""
    for at, name in enumerate(names, 1):
        if name == _ANY_FOLDERS:
            stretches.append("")
            plain += "\0"
            continue
        pieces = ["(?=[^/])"]
        plain += "/"
        for token in _TOKEN.findall(name):
            if token == "*":
                pieces.append("")
            else:
                pieces[-1] += _regex_of(token)
            is_wild = token in "*?" or (token[0] == "[" and len(token) > 1)
            plain += "\0" if is_wild else token[-1]
        regex = with_gaps(pieces, "[^/]")
        # A name has one end, so no other way to match it needs trying.
        stretches[-1] += f"/(?>{regex}(?=/))" if at < len(names) else f"/{regex}"
    regex = with_gaps(stretches, "(?:/[^/]*+)") + end
    if or_home:
        regex += r"|/\Z"
    return Expression(re.compile(regex), best_fragment(plain.split("\0")))


def _regex_of(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token[0] != "[" or len(token) == 1:
        return re.escape(token[-1])
    is_negated = token[1] in "!^"
    if not (inside := token[1 + is_negated : -1]):
        raise ValueError(f"{token} has no character in it. For a plain bracket, write \\[")
    members = ""
    for first, last in _MEMBER.findall(inside):
        if last and last < first:
            raise ValueError(f"the range {first}-{last} runs backwards. Write {last}-{first}")
        members += f"{re.escape(first)}-{re.escape(last)}" if last else re.escape(first)
    return f"(?!/)[{'^' * is_negated}{members}]"


def _composed(text: str) -> str:
    # macOS spells ö as two characters.
    return normalize("NFC", text)
