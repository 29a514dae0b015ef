"""What a hosting service answers for a URL, by its rules for redirects and headers."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.spellings import encode_path, identity, is_same_page, page_of
from sitemapng.model.urls import BaseUrl, link_from
from sitemapng.pages.site_files import file_for
from sitemapng.services.detection import service_for
from sitemapng.services.path_patterns import WILDCARD, PathIndex, PathPattern
from sitemapng.services.service import Redirect, RobotsHeader

_ORIGIN = re.compile(r"https?://[^/]*", re.I)
_IN_TARGET = re.compile(rf"{WILDCARD.pattern}|\$\d+")


def read_rule_files(folder: Path | None) -> object:
    """All that the service's files say, to tell whether it has changed."""
    service = service_for(folder)
    return [
        *service.redirects(),
        *service.headers(),
        service.config and service.config.read_bytes(),
    ]


class ServiceRules:
    """The rules of the folder that is served at `base`. It is false if there are none."""

    def __init__(self, folder: Path | None, base: BaseUrl) -> None:
        service = service_for(folder)
        self.is_exact, self.lowers_case = service.is_exact, service.lowers_case
        self._folder = folder or Path()
        self._base = base
        self._rules, self._headers = list(service.redirects()), list(service.headers())
        # These hold positions in the two lists.
        self._redirects: PathIndex[tuple[int, PathPattern]] = PathIndex()
        self._noindex: PathIndex[tuple[int, PathPattern]] = PathIndex()
        self._noindex_pages: dict[str, int] = {}
        # Behind a proxy, the folder of a site under a sub-path is the root of its own host.
        paths = [path for rule in self._rules for path in (rule.source, rule.target)]
        paths += [header.source for header in self._headers]
        is_part = service.config and f"{self._folder.as_posix()}/".endswith(f"/{base.path}")
        from_host = is_part or any(f"{path}/".startswith(f"/{base.path}") for path in paths)
        self._root = "" if from_host else f"/{base.path}".removesuffix("/")
        for at, rule in enumerate(self._rules):
            if place := self._place(rule.source):
                pattern = service.redirect_pattern(*place)
                self._redirects.add(pattern.text, (at, pattern))
        for at, header in enumerate(self._headers):
            if place := self._place(header.source):
                pattern = service.header_pattern(*place)
                if self.is_exact or WILDCARD.search(pattern.text):
                    self._noindex.add(pattern.text, (at, pattern))
                else:
                    self._noindex_pages[page_of(pattern.text)] = at
        # A message for each rule that cannot be followed, by its place.
        self.skipped = {
            where: f"it is not followed, because {cause}"
            for where, cause in service.skipped.items()
        }

    def __bool__(self) -> bool:
        return bool(self._rules or self._headers)

    def objection(self, url: str, *, is_built: bool = False) -> Objection | None:
        """Why a URL below the base is not to be listed.

        A built page has only one URL, so it stays if that leads to another spelling of itself.
        """
        if found := self._answer(url):
            rule, target = found
            if rule.needs_login:
                return Reason.NOINDEX, f"by {rule.where}, which asks for a login"
            if rule.status >= 400:
                return Reason.ERROR_PAGE, f"status {rule.status}, by {rule.where}"
            if rule.status >= 300 and not (is_built and is_same_page(url, target)):
                return Reason.REDIRECT, f"to {target}, by {rule.where}"
        if self._headers and (header := self._last_header(url)) and header.noindex:
            return Reason.NOINDEX, f"by {header.where}"
        return None

    def redirect(self, url: str) -> str | None:
        """Where the service sends a visitor of `url`."""
        found = self._answer(url)
        return found[1] if found and 300 <= found[0].status < 400 else None

    def rewrites(self, url: str) -> bool:
        """Whether the service answers with another file or server. A catch-all proves no page."""
        found = self._answer(url)
        if not found or found[0].status != 200:
            return False
        return "*" not in found[0].source or ":splat" in found[0].target

    def _answer(self, url: str) -> tuple[Redirect, str] | None:
        """The rule that decides, and its target."""
        if not self._rules:
            return None
        path, _, query = url[len(self._base.origin) :].partition("?")
        # `a.html` is served as `/a` too, and `url_style` may list it so.
        is_either = path.endswith(".html") and not self.is_exact
        for spelling in (path, path[:-5]) if is_either else (path,):
            for rule, target in self._matches(url, unquote(spelling), query):
                if rule.status != 200 and identity(target) == identity(url):
                    continue
                if rule.forced or not file_for(self._folder, self._base.below(url) or ""):
                    return rule, target
                break
        return None

    def _matches(self, url: str, path: str, query: str) -> Iterator[tuple[Redirect, str]]:
        for at, pattern in sorted(self._redirects.candidates(path), key=lambda found: found[0]):
            rule = self._rules[at]
            values = self._values(pattern, path)
            given = _query_values(rule.query, query)
            if values is not None and given is not None and _meets(url, rule):
                yield rule, self._target(url, rule.target, values | given)

    def _target(self, url: str, target: str, values: dict[str, str]) -> str:
        target = _IN_TARGET.sub(
            lambda name: encode_path(values[name[0]]) if name[0] in values else name[0], target
        )
        return link_from(url, self._root + target if target[:1] == "/" else target) or target

    def _last_header(self, url: str) -> RobotsHeader | None:
        path = unquote(url[len(self._base.origin) :].partition("?")[0])
        last = self._noindex_pages.get(page_of(path), -1)
        for at, pattern in self._noindex.candidates(path):
            if at > last and self._values(pattern, path) is not None:
                last = at if _meets(url, self._headers[at]) else last
        return self._headers[last] if last >= 0 else None

    def _values(self, pattern: PathPattern, path: str) -> dict[str, str] | None:
        values = pattern.values(path)
        if values is None and not self.is_exact:
            return pattern.values(path[:-1] if path.endswith("/") else f"{path}/")
        return values

    def _place(self, source: str) -> tuple[str, str] | None:
        """A source's path and the root that it counts from, or None for another host's."""
        if not (origin := _ORIGIN.match(source)):
            return (source, self._root) if source.startswith("/") else None
        if PathPattern(origin[0].lower()).values(self._base.origin) is None:
            return None
        return source[origin.end() :] or "/", ""


def _meets(url: str, rule: Redirect | RobotsHeader) -> bool:
    return all(condition.holds(url) for condition in rule.conditions)


def _query_values(wanted: dict[str, str], query: str) -> dict[str, str] | None:
    """The values of a rule's placeholders, if the URL has exactly the rule's parameters."""
    if not wanted:
        return {}
    given = dict(parse_qsl(query))
    if given.keys() != wanted.keys():
        return None
    if any(value != given[name] for name, value in wanted.items() if not value.startswith(":")):
        return None
    return {value: given[name] for name, value in wanted.items()}
