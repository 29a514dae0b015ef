"""Accept a JavaScript regular expression only if Python reads it alike, and it cannot hang."""

import re
import warnings
from math import inf
from typing import NamedTuple

from sitemapng.model.limits import MAX_URL_LENGTH

_CHARACTER = r"\\[dDwWsS\W_]|\[(?!\^?\])(?:\\[dDwWsS\W_]|[^\]\\])+\]|[^\\()\[|*+?{^$]"
_TOKEN = re.compile(
    rf"(?P<character>{_CHARACTER})|(?P<open>\((?:\?[:=!>]|\?<[=!]|(?!\?)))|(?P<anchor>[$^]|\\[bB])"
    r"|(?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??(?![*+?{]))|[|)]"
)
# Enough for two wildcards that may each end anywhere in the longest URL, and not for three.
_MAX_STEPS = 20 * MAX_URL_LENGTH**2


class _Cost(NamedTuple):
    """At worst, in how many ways a part can match at one place, and the steps to try them all."""

    ways: float
    steps: float


def compile_safely(text: str) -> re.Pattern[str]:
    """Raises a ValueError that is worded to follow "because"."""
    tokens = _tokens(text)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            regex = re.compile(text, re.S | re.A)
        steps = _alternatives(tokens[::-1]).steps
    except (re.error, OverflowError, RecursionError):
        raise ValueError("its regular expression cannot be read") from None
    if steps > _MAX_STEPS:
        raise ValueError("its pattern could take too long to match")
    return regex


def may_match_slash(text: str) -> bool:
    characters = (token[0] for token in _tokens(text) if token["character"])
    return any(compile_safely(character).match("/") for character in characters)


def _tokens(text: str) -> list[re.Match[str]]:
    tokens, at = [], 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            raise ValueError(f"'{text[at : at + 2]}' in its regular expression is not supported")
        tokens.append(token)
        at = token.end()
    return tokens


def _alternatives(stack: list[re.Match[str]]) -> _Cost:
    """Takes the tokens up to the end of the group from the stack."""
    costs = [_sequence(stack)]
    while stack and stack.pop()[0] == "|":
        costs.append(_sequence(stack))
    return _Cost(sum(cost.ways for cost in costs), sum(cost.steps for cost in costs))


def _sequence(stack: list[re.Match[str]]) -> _Cost:
    ways, steps = 1.0, 0.0
    while stack and stack[-1][0] not in ("|", ")"):
        token = stack.pop()
        cost = _alternatives(stack) if token["open"] else _Cost(1, 1)
        if token["open"] not in (None, "(", "(?:"):
            # No match goes back into an atomic group or a lookaround.
            cost = _Cost(1, cost.steps)
        if stack and stack[-1]["repeat"]:
            cost = _repeated(cost, stack.pop()[0])
        steps += ways * cost.steps
        ways *= cost.ways
    return _Cost(ways, max(steps, ways))


def _repeated(cost: _Cost, repeat: str) -> _Cost:
    if repeat[0] == "?":
        return _Cost(cost.ways + 1, cost.steps + 1)
    if cost.ways > 1:
        return _Cost(inf, inf)
    counts = [int(count) for count in re.findall(r"\d+", repeat)]
    if not counts or ",}" in repeat:
        return _Cost(MAX_URL_LENGTH, max([MAX_URL_LENGTH, *counts]) * cost.steps)
    return _Cost(counts[-1] - counts[0] + 1, max(1, counts[-1]) * cost.steps)
