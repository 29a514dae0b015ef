"""Ten times the URLs, with a ledger: time and memory."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE, BIN, Cost

CONFIG = f"""
base_url = "{BASE}"
output = "out"
gzip = true
ledger = "ledger.jsonl"
providers.rows = {{ type = "list", path = "rows.jsonl" }}
"""


def dump_twice(count: int) -> list[Cost]:
    """The first dump creates the ledger, and the second reads it."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        common.write_rows(folder / "rows.jsonl", count)
        (folder / "sitemapng.toml").write_text(CONFIG)
        costs = []
        for label in ("new ledger", "existing ledger"):
            common.fresh(folder / "out")
            costs.append(common.measure([BIN / "sitemapng", "dump"], folder))
            print(f"  {count:>10,} {label:16}{costs[-1]}", flush=True)
        common.check_products(folder / "out", count)
        return costs


def main() -> None:
    print("Scale: gzipped, with a ledger, one run of each")
    ratios = [
        f"{large.wall / small.wall:.1f}"
        for small, large in zip(dump_twice(1_000_000), dump_twice(10_000_000), strict=True)
    ]
    print(f"  ten times the URLs take {' and '.join(ratios)} times as long")
