"""The metadata at the top of a page's source, whichever generator the source is for."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

_MAX_ALIASES = 20
_FENCED = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
# Pelican's forms: lines of `Key: value` at the top, or in reST below the title.
_LINES = re.compile(
    r"(?=(?:.+\n)*?(?i:title|date|slug|tags):)(?:[\w.-]+:.*\n?(?:[ \t]+\S.*\n?)*+)++"
)
_REST_TITLE = re.compile(r"\s*+(?:.+\n){1,2}[=#*~-]{3,}\n\s*")
_REST_FIELDS = re.compile(r"(?::[\w.-]+:(?!`).*\n?(?:[ \t]+\S.*\n?)*+)++")
_KEY = re.compile(r"^:?([\w.-]+):(.*(?:\n[ \t].*)*)", re.M)


def split_metadata(source: str) -> tuple[dict[str, str], str]:
    """Its values as text, by keys such as `date.updated` in lower case, and the rest of it."""
    if found := _FENCED.match(source):
        table = _parsed(found[2] or "", is_toml=found[1] == "+++")
        return ({}, source) if table is None else (dict(_flat(table)), source[found.end() :])
    if source.startswith("{\n"):
        with suppress(ValueError, RecursionError):
            table, end = json.JSONDecoder().raw_decode(source)
            return dict(_flat(table or {})), source[end:]
    title = _REST_TITLE.match(source)
    if found := _LINES.match(source) or (title and _REST_FIELDS.match(source, title.end())):
        return dict(_flat(dict(_KEY.findall(found[0])))), source[: found.start()] + source[
            found.end() :
        ]
    return {}, source


def _parsed(text: str, *, is_toml: bool) -> dict[str, object] | None:
    import yaml

    try:
        if is_toml:
            return tomllib.loads(text)
        # This loader makes only text, lists and tables. Many aliases could make them huge.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        events = yaml.parse(text, loader) if text.count("*") > _MAX_ALIASES else ()
        if sum(isinstance(event, yaml.AliasEvent) for event in events) > _MAX_ALIASES:
            return None
        table = yaml.load(text, loader) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return table if isinstance(table, dict) else None


def _flat(table: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".lower(), " ".join(str(value).split())
