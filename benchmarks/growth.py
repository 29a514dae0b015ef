"""Histories on which dating could take more than its share, each at one size and ten times that."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE
from sitemapng import Entry, hosts

# The files that each commit writes, or removes with None, and each page with its HTML.
Commits = list[dict[str, str | None]]
Site = tuple[Commits, dict[str, str]]
MODULE = "src/shop.py"
FUNCTION = '''def step_{n}(order, count={count}):
    """Work out step {n} of an order, and return its price.

    Args:
        order: The order, which has all the items.
    """
    return order.price * count + {n}
'''


def added_pages(pages: int) -> Site:
    """One commit adds the pages and deletes one file"""
    files = {f"docs/{n}.md": f"Page {n}\n" for n in range(pages)}
    return [{"docs/old.md": "Old\n"}, {**files, "docs/old.md": None}], files


def moved_indexes(pages: int) -> Site:
    """One commit moves and edits files named index.md"""
    old = {f"docs/old/{n}/guide/index.md": f"Page {n}\n" for n in range(pages)}
    new = {path.replace("/old/", "/new/"): f"{text}\n" for path, text in old.items()}
    return [{**old}, {**dict.fromkeys(old), **new}], new


def shared_module(commits: int) -> Site:
    """Ten API pages share a module of 100 functions, and commits change the other 90"""
    functions = [FUNCTION.format(n=n, count=1) for n in range(100)]
    html = '<h2 id="shop.step_{0}">step_{0}</h2><p>Work out step {0} of an order</p>'
    pages = {f"docs/{n}.md": html.format(n) for n in range(10)}
    sources = {path: f"::: shop.step_{n}\n" for n, path in enumerate(pages)}
    history: Commits = [{**sources, MODULE: "\n\n".join(functions)}]
    for number in range(commits):
        functions[10 + number % 90] = FUNCTION.format(n=10 + number % 90, count=1000 + number)
        history.append({MODULE: "\n\n".join(functions)})
    return history, pages


def seconds_for(site: Site, right_commit: int) -> float:
    """From the start of a build to its published sitemap, less the generator's own work."""
    history, pages = site
    with TemporaryDirectory() as name:
        folder = Path(name)
        common.import_commits(folder, history)
        includes = [folder / MODULE] if MODULE in history[0] else []

        def entries(built: hosts.BuiltFolder) -> list[Entry]:
            found = []
            for number, (path, html) in enumerate(pages.items()):
                found.append(
                    built.page(f"page-{number}.html", source_path=folder / path, includes=includes)
                )
                built.read(found[-1], html.strip)
            return found

        out = common.fresh(folder / "out")
        for number in range(len(pages)):
            (out / f"page-{number}.html").write_text("<p>Page</p>")
        start = time.perf_counter()
        build = hosts.Build(hosts.read_options({}, folder), folder / "docs")
        build.publish(hosts.Host(name="benchmark", folder=out, url=BASE, pages=entries))
        seconds = time.perf_counter() - start
        date = time.strftime("%FT%TZ", time.gmtime(common.time_of_commit(right_commit)))
        if (out / "sitemap.xml").read_text().count(date) != len(pages):
            sys.exit(f"a date is not {date}")
    return seconds


def main() -> None:
    print("Growth: the wall time to date and publish a build's pages")
    cases: list[tuple[Callable[[int], Site], int, int]] = [
        (added_pages, 800, 1),
        (moved_indexes, 300, 0),
        (shared_module, 60, 0),
    ]
    seconds_for(shared_module(1), 0)  # For the imports.
    for make, size, right_commit in cases:
        small, large = (seconds_for(make(each), right_commit) for each in (size, 10 * size))
        print(f" {make.__doc__}\n  {size:,}: {small:.2f} s, {10 * size:,}: {large:.2f} s")
