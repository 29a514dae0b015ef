"""A scan of a folder of Material pages."""

import random
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE, BIN, Cost

PAGES = 10_000
PAGE_BYTES = 55_000
WORDS = ["rye", "flour", "water", "salt", "starter", "oven", "crumb", "crust", "café", "steam"]


def material_page(folder: Path) -> str:
    (folder / "docs").mkdir()
    (folder / "docs/page.md").write_text("# Title\n")
    (folder / "mkdocs.yml").write_text(f"site_name: Bench\nsite_url: {BASE}/\ntheme: material\n")
    subprocess.run(
        [BIN / "mkdocs", "build", "--quiet"], cwd=folder, check=True, stderr=subprocess.DEVNULL
    )
    return (folder / "site/page/index.html").read_text(encoding="utf-8")


def write_pages(site: Path, template: str) -> dict[str, str]:
    """Return the Markdown that each page could have been built from."""
    chance, sources = random.Random(1), {}
    texts = [" ".join(chance.choices(WORDS, k=30)) for _ in range(1_000)]
    paragraphs = [f'<p>{text} <a href="../p{at}/">more</a></p>\n' for at, text in enumerate(texts)]
    count = (PAGE_BYTES - len(template)) // len(paragraphs[-1])
    for number in range(PAGES):
        page = re.sub(r'(?<=rel="canonical" href=")[^"]*', f"{BASE}/p{number}/", template)
        chosen = chance.sample(range(len(texts)), count)
        text = "".join(paragraphs[at] for at in chosen)
        sources[f"docs/p{number}.md"] = "".join(f"{texts[n]} [more](p{n}.md)\n\n" for n in chosen)
        (site / f"p{number}").mkdir()
        (site / f"p{number}/index.html").write_text(
            page.replace("</article>", f"{text}</article>"), encoding="utf-8"
        )
    return sources


def main() -> None:
    print(f"Folder: {PAGES:,} Material pages of {PAGE_BYTES // 1000} kB")
    with TemporaryDirectory() as name:
        folder = Path(name)
        template = material_page(common.fresh(folder / "theme"))
        sources = write_pages(common.fresh(folder / "pages"), template)
        (folder / "ledger.toml").write_text('ledger = "ledger.jsonl"')

        def scan(*options: str) -> Cost:
            command = [BIN / "sitemapng", "dump", "out", "--from=pages", "--base-url", BASE]
            out = common.fresh(folder / "out")
            cost = common.measure([*command, *options], folder)
            if len(set(common.listed_urls(out))) != PAGES:
                sys.exit(f"{out} lacks some pages")
            return cost

        common.race({"scan": scan, "with a ledger": partial(scan, "--config=ledger.toml")})
        common.make_history(folder, sources, 1_000)
        common.race({"dated by its sources": scan})
        if sum(path.read_text().count("</loc><lastmod>") for path in folder.glob("out/*")) < PAGES:
            sys.exit("a date is missing")
