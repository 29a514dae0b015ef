"""What `check` and `diff` take for each URL."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE
from sitemapng.audit import check, diff
from sitemapng.fields.table import EXTENSIONS, NAMESPACE

URLS = 200_000
URLS_OF_A_FILE = 40_000
LANGUAGES = ("en", "de", "fr", "es", "ja")


def entry(number: int, revision: int = 0) -> str:
    """With each revision, one date in a hundred changes."""
    seconds = 1_300_000_000 + number * 1_999 + revision * (number % 100 == 0)
    lastmod = time.strftime("%FT%TZ", time.gmtime(seconds))
    return f"<loc>{page_url(number)}</loc><lastmod>{lastmod}</lastmod>"


def page_url(number: int) -> str:
    """Five in a row are versions of one page, and one page in a hundred has escapes."""
    page, language = divmod(number, len(LANGUAGES))
    tail = "?colour=gr%C3%BCn&amp;size=m" if page % 100 == 0 else ""
    return f"{BASE}/{LANGUAGES[language]}/category-{page % 97}/item-{page}/{tail}"


def translated_entry(number: int) -> str:
    first = number - number % len(LANGUAGES)
    versions = [*enumerate(LANGUAGES, first), (first, "x-default")]
    return entry(number) + "".join(
        f'<xhtml:link rel="alternate" hreflang="{code}" href="{page_url(version)}"/>'
        for version, code in versions
    )


def write_set(folder: Path, count: int, describe: Callable[[int], str]) -> Path:
    """An index and its files, with the URLs in shuffled order."""
    common.fresh(folder)
    numbers = random.Random(1).sample(range(count), count)
    parts = []
    for start in range(0, count, URLS_OF_A_FILE):
        entries = (f"<url>{describe(n)}</url>\n" for n in numbers[start : start + URLS_OF_A_FILE])
        root = f'<urlset xmlns="{NAMESPACE}" xmlns:xhtml="{EXTENSIONS["xhtml"]}">\n'
        (folder / f"{start}.xml").write_text(f"{root}{''.join(entries)}</urlset>\n")
        parts.append(f"<sitemap><loc>{BASE}/{start}.xml</loc></sitemap>\n")
    index = f'<sitemapindex xmlns="{NAMESPACE}">\n{"".join(parts)}</sitemapindex>\n'
    (folder / "sitemap.xml").write_text(index)
    return folder


def measure(label: str, count: int, is_right: Callable[[], bool]) -> None:
    costs = []
    for _ in range(common.RUNS):
        start = time.process_time()
        if not is_right():
            raise SystemExit(f"{label} gave a wrong result")
        costs.append(time.process_time() - start)
    print(f"  {label:40}{min(costs) / count * 1e6:6.1f} µs a URL", flush=True)


def passes(folder: Path, count: int) -> bool:
    report = check(folder)
    return report.passed(strict=True) and report.urls == count


def main() -> None:
    print(f"check and diff: CPU time, the best of {common.RUNS} runs")
    with TemporaryDirectory() as name:
        old = write_set(Path(name, "old"), URLS, entry)
        new = write_set(Path(name, "new"), URLS, lambda number: entry(number, revision=1))
        few = URLS // 4
        translated = write_set(Path(name, "translated"), few, translated_entry)
        measure(f"check, {URLS:,} URLs", URLS, lambda: passes(old, URLS))
        measure(
            f"diff, {URLS:,} on each side", URLS, lambda: len(diff(old, new).changed) == URLS // 100
        )
        measure(f"check, {few:,} URLs in 5 languages", few, lambda: passes(translated, few))
