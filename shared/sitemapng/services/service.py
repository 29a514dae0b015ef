"""What we need to know about a hosting service. Each one has a module with its particulars."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Struct, ValidationError, convert

from sitemapng.model.problems import SitemapError
from sitemapng.model.spellings import Style
from sitemapng.net.robots import text_of_rules
from sitemapng.services.path_patterns import PathPattern

_Table = TypeVar("_Table")


class Condition(Struct, frozen=True):
    """What a URL's host or one of its parameters must be, or must not be."""

    # None stands for the host.
    parameter: str | None
    value: re.Pattern[str]
    is_wanted: bool

    def holds(self, url: str) -> bool:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        found = parts.hostname if self.parameter is None else query.get(self.parameter)
        return self.is_wanted == bool(found is not None and self.value.fullmatch(found))


class Redirect(Struct, frozen=True):
    """A rule that a search engine meets. With status 200 it rewrites, and with 404 it refuses."""

    # The file and the place in it.
    where: str
    source: str
    target: str
    status: int
    # Whether it wins over a file at its source.
    forced: bool = True
    # The parameters that a URL must have, each with its value or a placeholder.
    query: dict[str, str] = {}
    needs_login: bool = False
    conditions: tuple[Condition, ...] = ()


class RobotsHeader(Struct, frozen=True):
    """An X-Robots-Tag that says noindex, or a rule that removes one."""

    where: str
    source: str
    noindex: bool = True
    conditions: tuple[Condition, ...] = ()


class Service:
    """The service that serves `folder`. Its `config` is the nearest of `config_names`, if any."""

    config_names: tuple[str, ...] = ()
    # Whether a rule holds only for the spelling that it names, such as `/a/` and not `/a`.
    is_exact = True
    # Whether it redirects a page's path to lower case.
    lowers_case = False

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.config = _nearest(self.config_names, folder)
        # By its place, why a rule that was read cannot be followed.
        self.skipped: dict[str, str] = {}

    def style(self) -> Style | None:
        """How it spells URLs, if it redirects other spellings."""
        return None

    def redirects(self) -> Iterable[Redirect]:
        """The first that matches decides."""
        raise NotImplementedError

    def headers(self) -> Iterable[RobotsHeader]:
        """The last that matches decides."""
        raise NotImplementedError

    def redirect_pattern(self, source: str, root: str) -> PathPattern:
        """For the decoded paths from the host's root. `source` counts from `root`."""
        return PathPattern(unquote(root + source))

    def header_pattern(self, source: str, root: str) -> PathPattern:
        return PathPattern(unquote(root + source))

    def settings(self, parse: Callable[[str], Any]) -> dict[str, Any]:
        if self.config is None:
            return {}
        try:
            return convert(parse(text_of_rules(self.config.read_bytes())), dict[str, Any])
        except (ValueError, ValidationError) as error:
            raise SitemapError(f"{self.config} cannot be read: {error}") from None


def valid_tables(tables: object, kind: type[_Table]) -> Iterator[tuple[int, _Table]]:
    """Each table of a list, with its number. The service itself reports one that is not valid."""
    for number, table in enumerate(tables if isinstance(tables, list) else (), 1):
        with suppress(ValidationError):
            yield number, convert(table, kind, strict=False)


def _nearest(names: tuple[str, ...], folder: Path | None) -> Path | None:
    """A service publishes a folder of the project, so its config lies above that, or in it."""
    if not names or folder is None:
        return None
    start = folder.resolve()
    for parent in (start, *start.parents):
        for path in (parent / name for name in names):
            if path.is_file():
                return path
        if (parent / ".git").exists():
            break
    return None
