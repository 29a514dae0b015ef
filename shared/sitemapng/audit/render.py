"""Reports and diffs as text. What came from a sitemap never becomes markup or a command."""

from collections.abc import Callable, Iterator
from pathlib import Path

from sitemapng.audit.codes import Severity
from sitemapng.audit.comparing import Diff
from sitemapng.audit.findings import Finding, Kind, Report
from sitemapng.model.display import printable
from sitemapng.model.problems import plural
from sitemapng.sitemaps.discovery import is_url

_ANNOTATION_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
# Four lists of this size fit into a comment on GitHub, which takes 65,536 characters.
_MARKDOWN_CHARACTERS_OF_A_LIST = 12_000
_MARKDOWN_URLS_OF_A_LIST = 100


def summary(report: Report) -> str:
    counts = zip(
        (report.errors, report.warnings, report.notes), ("error", "warning", "note"), strict=True
    )
    found = ", ".join(plural(count, noun) for count, noun in counts)
    pages = f", {report.pages:,} compared with their pages" if report.pages else ""
    site = f" for {report.base_url}" if report.base_url else ""
    return f"{plural(report.urls, 'URL')}{site} in {plural(report.files, 'file')}{pages}: {found}."


def report_lines(report: Report, style: Callable[[str, Severity], str]) -> Iterator[str]:
    for kind, findings in _by_kind(report):
        yield f"{style(kind.severity, kind.severity)} {kind.code} ({kind.count:,})"
        for finding in findings:
            where = f"{finding.file}:{finding.line}" if finding.line else finding.file
            yield f"  {printable(f'{where}: {_statement(finding)}')}"
        if more := kind.count - len(findings):
            yield f"  and {more:,} more"
        yield f"  Fix: {findings[0].cure}"
        yield ""


def annotations(report: Report) -> Iterator[str]:
    """Workflow commands for GitHub Actions, which shows few: one for each kind."""
    for kind, findings in _by_kind(report):
        first = findings[0]
        properties = {}
        if not is_url(first.file):
            path = Path(first.file).absolute()
            inside = path.is_relative_to(Path.cwd())
            properties["file"] = (path.relative_to(Path.cwd()) if inside else path).as_posix()
            if first.line:
                properties["line"] = str(first.line)
        properties["title"] = f"{kind.code} ({kind.count:,})"
        lines = [
            printable(f"{found.file}{f':{found.line}' if found.line else ''}: {_statement(found)}")
            for found in findings
        ]
        if more := kind.count - len(findings):
            lines.append(f"and {more:,} more")
        message = "%0A".join(line.replace("%", "%25") for line in [*lines, first.cure])
        head = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
        yield f"::{_ANNOTATION_LEVELS[kind.severity]} {head}::{message}"


def diff_summary(diff: Diff) -> str:
    share = f" ({diff.removed_percent:.1f}%)" if diff.gone else ""
    moved = f"{len(diff.moved):,} moved, " if diff.moved else ""
    return (
        f"{len(diff.added):,} added, {len(diff.gone):,} removed{share}, {moved}"
        f"{len(diff.changed):,} changed; {plural(diff.old_count, 'URL')} before, "
        f"{diff.new_count:,} now."
    )


def diff_lines(diff: Diff) -> Iterator[str]:
    for sign, urls in zip("+->~", (diff.added, diff.gone, _moves(diff), diff.changed), strict=True):
        yield from (f"{sign} {url}" for url in urls)


def diff_markdown(diff: Diff) -> Iterator[str]:
    yield from ("### Sitemap changes", "", diff_summary(diff))
    if diff.warnings:
        yield from ("", "Warnings:", "", *_fenced(diff.warnings))
    for title, urls in (
        ("Removed", diff.gone),
        ("Moved", _moves(diff)),
        ("Added", diff.added),
        ("Changed", diff.changed),
    ):
        if urls:
            opened = " open" if title == "Removed" else ""
            yield from ("", f"<details{opened}><summary>{title} ({len(urls):,})</summary>", "")
            yield from (*_fenced(urls), "", "</details>")


def _moves(diff: Diff) -> list[str]:
    return [printable(f"{url} -> {target}") for url, target in diff.moved.items()]


def _fenced(texts: list[str]) -> list[str]:
    lines, size = [], 0
    for text in texts[:_MARKDOWN_URLS_OF_A_LIST]:
        if (size := size + len(text)) <= _MARKDOWN_CHARACTERS_OF_A_LIST:
            lines.append(printable(text).replace("`", "%60"))
    if more := len(texts) - len(lines):
        lines.append(f"and {more:,} more")
    return ["```text", *lines, "```"]


def _by_kind(report: Report) -> Iterator[tuple[Kind, list[Finding]]]:
    for kind in report.kinds:
        key = (kind.code, kind.severity)
        yield kind, [found for found in report.findings if (found.code, found.severity) == key]


def _statement(finding: Finding) -> str:
    return f"{finding.url}: {finding.message}" if finding.url else finding.message


def _property(text: str) -> str:
    return printable(text).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
