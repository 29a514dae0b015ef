"""One check from start to end: each file, then all together, then the pages."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

from sitemapng.audit.barred_sitemaps import BarredSitemaps
from sitemapng.audit.file_check import FileCheck
from sitemapng.audit.findings import DEFAULT_EXAMPLES, Findings, Report
from sitemapng.audit.folder import FolderPages
from sitemapng.audit.lastmods import DateSpan
from sitemapng.audit.listed_urls import ListedUrls
from sitemapng.audit.live import DEFAULT_MAX_PAGES, LivePages
from sitemapng.audit.scope import SitemapScope
from sitemapng.model.dates import Clock
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.spellings import encode_path
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.model.urls import BaseUrl
from sitemapng.net.robots import ROBOTS_NAME
from sitemapng.sitemaps.discovery import USUAL_NAMES, LocalSource, SitemapSource, open_source
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.skim import chunks_of
from sitemapng.sitemaps.unpack import Unpacked
from sitemapng.sitemaps.walk import BrokenFile, Step, Visit, Walk

_OWN_MACHINE = re.compile(r"((.*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:\d+)?")


def check(
    target: str | Path,
    base_url: str | None = None,
    *,
    pages: bool | None = None,
    ignore: Iterable[str] = (),
    allow_hosts: Iterable[str] = (),
    max_pages: int = DEFAULT_MAX_PAGES,
    examples: int = DEFAULT_EXAMPLES,
    now: datetime | None = None,
    progress: Callable[[str, int], None] = lambda stage, done: None,
) -> Report:
    """Check the sitemaps of a folder, a file or a URL.

    `pages` says whether to compare them with the pages; by default only a folder is compared.
    `ignore` has patterns of URL paths to leave out of that. `examples` is the number of findings
    to keep of each kind. Only a target that cannot be checked at all raises a SitemapError.
    """
    try:
        ignored = Patterns(ignore)
    except ValueError as error:
        raise SitemapError(f"a pattern given to --ignore is not valid: {error}") from None
    findings, clock = Findings(examples), Clock(now)
    with system_errors_explained(), closing(ListedUrls(findings)) as listings:
        source = open_source(target, base_url, allow_hosts)
        scope = SitemapScope(source)
        barred = BarredSitemaps(source, scope.base)
        spans: dict[str, DateSpan] = {}
        complete = True
        for step in _steps(source, findings):
            if isinstance(step, BrokenFile):
                complete = False
                # An entry without a usable URL has its own finding.
                if step.code != "not-followed":
                    findings.add(step.code, step.message, step.file, step.line, step.url)
            else:
                FileCheck(step, scope, clock, findings, listings, spans).run()
                barred.add_file(step)
                progress("Reading files", len(listings.files))
        for span in spans.values():
            span.finish(findings)

        base = scope.widest()
        complete = complete and _is_whole_site(source, listings)
        compared = base and _pages(source, base, findings, listings, pages, ignored, max_pages)
        urls = 0
        for listed in listings.settle(
            lambda url: complete and base is not None and base.below(url) is not None
        ):
            urls += len(listed)
            barred.add_pages(listed)
            if compared:
                compared.add(listed)
            progress("Comparing URLs", urls)
        barred.finish(findings)
        if compared:
            compared.finish(complete=complete)
        if base and urls:
            _check_site(source, base, listings, findings, complete=complete)
    return Report(
        target=source.name,
        base_url=base.url if base else None,
        files=len(listings.files),
        urls=urls,
        pages=compared.page_findings.count if compared else 0,
        errors=findings.total("error"),
        warnings=findings.total("warning"),
        notes=findings.total("note"),
        kinds=findings.kinds(),
        findings=findings.kept(),
    )


def _check_site(
    source: SitemapSource,
    base: BaseUrl,
    listings: ListedUrls,
    findings: Findings,
    *,
    complete: bool,
) -> None:
    """What is wrong with no single entry."""
    first = listings.files[0].name
    if (
        isinstance(source, LocalSource)
        and source.base is None
        and _OWN_MACHINE.fullmatch(base.host)
    ):
        findings.add("url-local", f"its URLs are on {base.host}, which no visitor can reach", first)
    if not complete:
        return
    files = listings.files
    if any(file.is_urlset for file in files) and not any(file.has_dates for file in files):
        findings.add("dates-missing", "no URL has a lastmod date", first)
    if not listings.has_page(base.url):
        findings.add("home-unlisted", "the home page is not listed", first, url=base.url)


def _steps(source: SitemapSource, findings: Findings) -> Iterator[Step]:
    walk = Walk(source)
    complete, read = True, []
    for step in walk:
        complete = complete and not isinstance(step, BrokenFile)
        read += [Path(step.file)] if isinstance(step, Visit) else []
        yield step
    if not (isinstance(source, LocalSource) and source.is_site):
        return
    for url in source.elsewhere:
        message = "robots.txt names a sitemap that is not in the folder"
        findings.add("sitemap-elsewhere", message, str(source.folder / ROBOTS_NAME), url=url)
    for path in (*source.others(), *source.of_other_sites()):
        if not walk.has_seen(path) and not _is_packed_copy(path, source):
            if complete and not _lists_pages_in(path.parent.relative_to(source.folder), read):
                findings.add(
                    "sitemap-unannounced",
                    "neither an index nor robots.txt names this sitemap",
                    str(path),
                )
            yield from walk.more(path)


def _lists_pages_in(subfolder: Path, sitemaps: list[Path]) -> bool:
    """A site in a subfolder is announced if the sitemap above it has taken in its pages."""
    part = f"/{encode_path(subfolder.as_posix())}/".encode()
    return any(part in chunk for path in sitemaps for chunk in chunks_of(path, path.name))


def _is_packed_copy(path: Path, source: SitemapSource) -> bool:
    try:
        return path.suffix == ".gz" and _digest(path, source) == _digest(
            path.with_suffix(""), source
        )
    except Fault:
        return False


def _digest(path: Path, source: SitemapSource) -> bytes:
    digest = blake2b()
    for piece in Unpacked(source.opener.chunks(path)):
        digest.update(piece.encode())
    return digest.digest()


def _is_whole_site(source: SitemapSource, listings: ListedUrls) -> bool:
    """One file out of many cannot show what is not listed."""
    return source.is_site or len(listings.files) > 1 or source.name.endswith(USUAL_NAMES)


def _pages(
    source: SitemapSource,
    base: BaseUrl,
    findings: Findings,
    listings: ListedUrls,
    wanted: bool | None,
    ignore: Patterns,
    limit: int,
) -> FolderPages | LivePages | None:
    if isinstance(source, LocalSource):
        if wanted or (wanted is None and source.is_site):
            insist = bool(wanted)
            return FolderPages(
                source.folder, base, findings, listings, ignore=ignore, insist=insist
            )
    elif wanted:
        return LivePages(source, base, findings, listings.files, ignore=ignore, limit=limit)
    return None
