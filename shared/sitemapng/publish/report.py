"""One searchable page that says why each URL is in or out, and where its date came from."""

from itertools import chain
from pathlib import Path

from msgspec import json

from sitemapng.fields.elements import escape
from sitemapng.markup.webpage import asset, page_start
from sitemapng.model.problems import Problems, plural
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import decoded
from sitemapng.sitemaps.own_files import is_marked
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run

_FORM = (
    '<p><input id="search" type="search" aria-label="Search" placeholder="URL, source file or '
    'reason">\n<select id="status" aria-label="Show">\n<option value="">All<option '
    'value="in">Listed<option value="out">Left out\n</select>\n<p id="count" '
    'role="status"></p>\n<table><thead><tr><th>URL and source<th>Listed or left out, and '
    "why<th>Date, and where it came from</thead>\n<tbody "
    'id="body"></tbody></table>\n<p><button id="more" hidden>Show more</button></p>\n'
    "<noscript>The table needs JavaScript.</noscript>\n<script "
    'id="rows" type="application/json">[\n'
)


def is_report(path: Path) -> bool:
    return is_marked(path, path.resolve().name.replace("--", "-"))


def write_report(run: Run, problems: Problems, files: FileSet, name: str) -> None:
    notes = "".join(f"<p>{escape(str(problem))}</p>\n" for problem in problems)
    with files.reserve(name) as stream:
        start = page_start(name.replace("--", "-"), "Sitemap report", "en")
        start += f"<p>{escape(run.base.url)}: {escape(run.summary())}.</p>\n"
        if notes:
            counts = {"warning": problems.count("warning"), "note": problems.count("info")}
            summary = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
            start += f"<details><summary>{summary}</summary>\n{notes}</details>\n"
        stream.write((start + _FORM).encode(errors="replace"))
        for number, entry in enumerate(chain(run.left_out_entries(), run.entries())):
            listed = entry.reason is None
            row = (
                "in" if listed else "out",
                entry.url if entry.reason == Reason.INVALID else decoded(entry.url),
                entry.origin,
                entry.explain(),
                f"section {entry.group}" if listed else "",
                entry.lastmod or "none",
                entry.explain_date(),
            )
            # No text may end the script element.
            stream.write(b",\n" * bool(number) + json.encode(row).replace(b"<", b"\\u003c"))
        stream.write(f"\n]</script>\n<script>\n{{\n{asset('report.js')}}}\n</script>\n".encode())
