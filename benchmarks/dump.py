"""A million unsorted rows, from the command's start to its end."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE, BIN, Cost

URLS = 1_000_000


def main() -> None:
    print(f"Dump: {URLS:,} unsorted JSON Lines with dates, 1% needing escapes")
    npm = common.npm_peer("sitemap@10", "npm_sitemap.mjs")
    python = common.python_peer("xml-sitemap-writer")
    with TemporaryDirectory() as name:
        folder = Path(name)
        common.write_rows(folder / "rows.jsonl", URLS)

        def run(*command: object) -> Cost:
            out = common.fresh(folder / "out")
            cost = common.measure(list(command), folder)
            common.check_products(out, URLS)
            return cost

        ours = partial(
            run, BIN / "sitemapng", "dump", "out", "--from=rows.jsonl", "--base-url", BASE
        )
        node = partial(run, "node", npm, "rows.jsonl", "out", BASE)
        writer = partial(
            run, python, common.SCRIPTS / "python_writer.py", "rows.jsonl", "out", BASE
        )
        print(" gzipped")
        gzipped = {"sitemapng": partial(ours, "--gzip"), "npm sitemap": partial(node, "gzip")}
        common.print_speedups(common.race(gzipped | {"xml-sitemap-writer": writer}))
        print(" plain")
        common.print_speedups(common.race({"sitemapng": ours, "npm sitemap": node}))
