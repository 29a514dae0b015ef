"""The listing rules that hold for every entry, whatever its provider."""

from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse

from sitemapng.config import Config
from sitemapng.model.batch import Batch
from sitemapng.model.entry import DEFAULT_SECTION, Video
from sitemapng.model.patterns import Paths, Patterns
from sitemapng.model.problems import Problems
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import clean_section
from sitemapng.net.robots import Robots
from sitemapng.services.folder_rules import FolderRules
from sitemapng.sites import Site

_SOURCE_SUFFIXES = (".md", ".markdown", ".rst")
# The result of filtering a batch: its problems, and the patterns that excluded something.
BatchResult = tuple[Problems, set[str]]


class Filter:
    """Applies the base URL, `exclude`, robots.txt and the service's rules, and sets sections."""

    def __init__(self, config: Config, sites: Sequence[Site]) -> None:
        self._base = sites[0].base
        self._sites = [
            (site.base, FolderRules(site.root, site.base, config.url_style)) for site in sites
        ]
        self._exclude = Patterns(config.exclude)
        self._sections = [
            (clean_section(name), Patterns(patterns)) for name, patterns in config.sections.items()
        ]

    def apply(self, batch: Batch) -> BatchResult:
        """Filter one batch. This changes nothing but the batch, so a worker can do it."""
        problems, used = Problems(), set[str]()
        if "enabled" in batch.columns:
            for row in [row for row, enabled in enumerate(batch["enabled"]) if not enabled]:
                own_words = batch["reason"][row] in (None, Reason.EXCLUDED)
                batch.leave_out(row, Reason.EXCLUDED, batch["detail"][row] if own_words else None)
        others: Sequence[int] = range(len(batch))
        for base, rules in self._sites:
            rows, others = _split(batch["url"], others, base)
            own = batch if len(rows) == len(batch) else batch.take(rows)
            if self._exclude or self._sections:
                paths = Paths(base.paths_of(own["url"]), own.columns.get("filename", ()))
                used.update(self._apply_patterns(batch, rows, paths))
            for at, objection in rules.objections(own["url"], own["filename"]).items():
                batch.leave_out(rows[at], *objection)
            if self._exclude or rules.robots:
                self._drop_hidden_media(batch, base, rules.robots)
        for row in others:
            if (entry := batch.entry(row)).reason is None:
                batch.leave_out(row, Reason.OUTSIDE)
                message = f"{entry.url} cannot be listed: it is not below {self._base.url}"
                problems.warn("outside", message, entry.origin)
        batch.columns["own_section"] = batch.mapped("group", bool)
        batch.fill("group", DEFAULT_SECTION)
        return problems, used

    def allows(self, url: str) -> bool:
        """Whether no rule objects to a URL that has no entry."""
        for base, rules in self._sites:
            if (path := base.below(url)) is not None:
                return not (self._exclude.match(path) or rules.objection(url))
        return False

    def report(self, outcomes: Iterable[BatchResult], problems: Problems) -> None:
        """Report the problems of all batches, and the rules and patterns that had no effect."""
        unused = dict.fromkeys(self._exclude.lines)
        for found, used in outcomes:
            problems.absorb(found)
            for pattern in used:
                unused.pop(pattern, None)
        skipped = {
            where: message
            for _, rules in self._sites
            for where, message in rules.service.skipped.items()
        }
        for where, message in skipped.items():
            advice = "If it redirects or hides pages, add those to 'exclude'."
            problems.warn("rule-skipped", f"{message}. {advice}", where)
        for pattern in unused:
            if cause := self._mistake_in(pattern):
                message = f"the exclude pattern '{pattern}' matches nothing. {cause}"
                problems.warn("idle-pattern", message)

    def _mistake_in(self, pattern: str) -> str | None:
        base = self._base
        if pattern.startswith(("#", "!")):
            return None
        if pattern.endswith(_SOURCE_SUFFIXES):
            return "Patterns match URL paths, such as 'guide/draft/', not source files."
        if base.path and pattern.startswith("/" + base.path):
            return f"Patterns are relative to the base URL, so leave out '/{base.path[:-1]}'."
        if "," in pattern:
            return "Give several patterns as a list, or each on a line of its own."
        return None

    def _apply_patterns(self, batch: Batch, rows: Sequence[int], paths: Paths) -> Iterable[str]:
        excluded = self._exclude.select(paths)
        for at, pattern in excluded.items():
            batch.leave_out(rows[at], Reason.EXCLUDED, f"the pattern {pattern}")
        for name, patterns in self._sections:
            groups = batch.writable("group")
            for at in patterns.select(paths):
                groups[rows[at]] = groups[rows[at]] or name
        return excluded.values()

    def _drop_hidden_media(self, batch: Batch, base: BaseUrl, robots: Robots) -> None:
        """Drop images and videos in excluded folders, which their URLs would reveal."""
        images, videos = (batch.columns.get(name, ()) for name in ("images", "videos"))
        urls = [*chain(*images), *(url for video in chain(*videos) for url in _urls_of(video))]
        ours = urls
        if not base.holds_all(urls):
            # Old posts embed their images over http, from the same folders.
            scheme = base.url.partition(":")[0]
            same = {url: scheme + url[url.index(":") :] for url in urls}
            urls = [url for url in same if base.below(same[url]) is not None]
            ours = list(map(same.__getitem__, urls))
        rows = [*self._exclude.select(Paths(base.paths_of(ours))), *robots.forbidden(ours)]
        if hidden := {urls[row] for row in rows}:
            if images:
                batch.columns["images"] = [
                    tuple(filterfalse(hidden.__contains__, own)) for own in images
                ]
            if videos:
                batch.columns["videos"] = [
                    tuple(video for video in own if hidden.isdisjoint(_urls_of(video)))
                    for own in videos
                ]


def _split(
    urls: Sequence[str], rows: Sequence[int], base: BaseUrl
) -> tuple[Sequence[int], Sequence[int]]:
    """Those of the rows that lie below a base, and the others."""
    if base.holds_all(urls):
        return rows, ()
    others = {row for row in rows if base.below(urls[row]) is None}
    return [row for row in rows if row not in others], sorted(others)


def _urls_of(video: Video) -> Iterable[str]:
    return filter(None, (video.thumbnail_url, video.content_url, video.player_url))
