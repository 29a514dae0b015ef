"""A shop's CSV, with relative URLs, SQL times, ids, priorities, images and rules."""

import random
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE, BIN, Cost

ROWS = 300_000
CONFIG = f"""
base_url = "{BASE}"
output = "out"
exclude = ["/cart/", "drafts/", "*.pdf", "*-sample-*", "/cat7/"]
providers.shop = {{ type = "list", path = "shop.csv" }}
"""
IDLE_RULE = 'transforms.tune = { type = "rules", rules = [{ match = "/none/", priority = 1 }] }'
ROBOTS = (
    "User-agent: *\nDisallow: /account/\nDisallow: /search/\nDisallow: /*?\nDisallow: /cat11/\n"
)


def write_shop(path: Path) -> int:
    """Return the number of rows that are to be listed."""
    chance = random.Random(1)
    ids = chance.sample(range(1, ROWS + 1), ROWS)
    with path.open("w") as stream:
        stream.write("url,lastmod,id,priority,images\n")
        for id in ids:
            moment = time.strftime("%F %T", time.gmtime(chance.randrange(13 * 10**8, 17 * 10**8)))
            name = chance.choice(["rye-loaf", "spelt-roll", "sourdough-starter"])
            priority = chance.choice([0.3, 0.5, 0.8])
            stream.write(f"/cat{id % 40}/{name}-{id}/,{moment},{id},{priority},/i/{id}.jpg\n")
    return sum(id % 40 not in (7, 11) for id in ids)


def main() -> None:
    print(f"Shop: {ROWS:,} shuffled rows of CSV, with five patterns and a robots.txt")
    npm = common.npm_peer("sitemap@10", "npm_shop.mjs")
    next_sitemap = common.npm_peer("next-sitemap@4", "next_shop.mjs")
    with TemporaryDirectory() as name:
        folder = Path(name)
        expected = write_shop(folder / "shop.csv")
        (folder / "sitemapng.toml").write_text(CONFIG)
        (folder / "ruled.toml").write_text(CONFIG + IDLE_RULE)

        def run(*command: object) -> Cost:
            out = common.fresh(folder / "out")
            (out / "robots.txt").write_text(ROBOTS)
            cost = common.measure(list(command), folder)
            if (count := len(set(common.listed_urls(out)))) != expected:
                sys.exit(f"{command} lists {count:,} URLs, not {expected:,}")
            return cost

        contestants = {
            "sitemapng": partial(run, BIN / "sitemapng", "dump"),
            "npm sitemap": partial(run, "node", npm, "shop.csv", "out", BASE),
            "next-sitemap": partial(run, "node", next_sitemap, "shop.csv", "out", BASE),
        }
        ruled = partial(run, BIN / "sitemapng", "dump", "--config", "ruled.toml")
        costs = common.race(contestants | {"sitemapng, with a rule": ruled})
        more = costs.pop("sitemapng, with a rule").cpu / costs["sitemapng"].cpu - 1
        common.print_speedups(costs)
        print(f"  A rule that matches nothing costs {more:.0%} more CPU time")
