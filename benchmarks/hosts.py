"""What the plugins add to a build."""

import json
import os
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BASE, BIN

TIMED_BUILD = Path(__file__).with_name("timed_build.py")
SECTION = """
## Step {step}

{words}**Bold text**, `code` and [a link](https://example.org/).

- First point
- Second point

| Option | Meaning |
|---|---|
| `size` | {step} |

```python
print("step {step}")
```
"""
BODY = "".join(SECTION.format(step=step, words="Some plain words. " * 25) for step in range(6))
# Pruned navigation: with every page in every menu, 3,000 pages would hide our cost in theirs.
MKDOCS = f"""
site_name: Benchmark
site_url: {BASE}
theme: {{name: material, font: false, features: [navigation.prune]}}
markdown_extensions: [pymdownx.snippets]
plugins: [search, sitemapng: {{%s}}]
"""
PELICAN = f"""
SITEURL = "{BASE}"
PATH = "content"
TIMEZONE = "UTC"
AUTHOR = "Team"
DEFAULT_PAGINATION = 10
PLUGINS = ["pelican_sitemapng"]
SITEMAPNG = {{%s}}
"""


def compare(folder: Path, host: str, configs: dict[str, list[str]], out: str, runs: int) -> int:
    """Print our share of the build with each config, and return the number of listed URLs."""
    # Pelican's command is a link into an environment of its own.
    python = (BIN / host).resolve().with_name("python")
    for name, arguments in configs.items():
        found = []
        for _ in range(runs):
            common.measure([python, TIMED_BUILD, host, *arguments], folder)
            found.append(json.loads((folder / "spent").read_text()))
        ours, git, own = (median(run[key] for run in found) for key in ("ours", "git", "host"))
        print(
            f"  {name:14}{host} {own:6.2f} s CPU, ours {ours * 1000:4.0f} ms ({ours / own:.1%}), "
            f"git's processes {git * 1000:4.0f} ms ({git / own:.1%})",
            flush=True,
        )
    return len(set(common.listed_urls(folder / out)))


def material_site(folder: Path, pages: int) -> Path:
    files = {}
    for n in range(pages):
        snippet = f'--8<-- "parts/{n}.txt"\n' if n % 10 == 0 else ""
        files[f"docs/part-{n // 50}/page-{n}.md"] = f"# Page {n}\n{snippet}{BODY}"
        files |= {f"parts/{n}.txt": f"Part {n}\n"} if snippet else {}
    common.make_history(folder, files, 1_000)
    return folder


def material(pages: int, runs: int) -> None:
    print(f" Material, {pages:,} pages, one in ten with a snippet, 1,000 commits")
    with TemporaryDirectory() as name:
        folder = material_site(Path(name), pages)
        (folder / "mkdocs.yml").write_text(MKDOCS % "")
        (folder / "ledger.yml").write_text(MKDOCS % "ledger: ledger.jsonl")
        configs = {"no options": ["build", "--strict"], "a ledger": ["build", "-f", "ledger.yml"]}
        listed = compare(folder, "mkdocs", configs, "site", runs)
        if not listed == (folder / "site/sitemap.xml").read_text().count("<lastmod>") == pages:
            sys.exit("a page or a date is missing")


def against_git_revision_date(pages: int, runs: int) -> None:
    """Whole builds, since that plugin works in processes of its own."""
    print(f" Material, {pages:,} pages that show their date, against git-revision-date-localized")
    python = common.python_peer("mkdocs-git-revision-date-localized-plugin")
    peer = subprocess.check_output([python, "-c", "import site; print(site.getsitepackages()[0])"])
    with TemporaryDirectory() as name:
        folder = material_site(Path(name), pages)
        # After our own packages, so that both plugins run in the same MkDocs.
        path = os.pathsep.join([sysconfig.get_path("purelib"), os.fsdecode(peer).strip()])

        def build(plugin: str) -> common.Cost:
            (folder / "mkdocs.yml").write_text(MKDOCS.replace("sitemapng: {%s}", plugin))
            return common.measure([BIN / "mkdocs", "build"], folder, PYTHONPATH=path)

        plugins = {
            "neither": "",
            "sitemapng": "sitemapng: {show_dates: true}",
            "that plugin": "git-revision-date-localized",
            "it, in one process": "git-revision-date-localized: {enable_parallel_processing: no}",
        }
        costs = common.race({name: partial(build, own) for name, own in plugins.items()}, runs)
    neither, *others = (cost.wall for cost in costs.values())
    ours, *theirs = (wall - neither for wall in others)
    print(f"  sitemapng adds {ours:.2f} s, and that plugin at best {min(theirs):.2f} s")


def pelican(articles: int, runs: int) -> None:
    print(f" Pelican, {articles:,} articles, 50 tags, 100 commits")
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {
            f"content/{n}.md": f"Title: Article {n}\nDate: {2000 + n % 24}-01-{1 + n % 28:02}\n"
            f"Category: {n % 8} topic\nTags: {n % 50} tag\n{BODY}"
            for n in range(articles)
        }
        common.make_history(folder, files, 100)
        (folder / "pelicanconf.py").write_text(PELICAN % "")
        (folder / "ledger.py").write_text(PELICAN % '"ledger": "ledger.jsonl"')
        configs = {"no options": [], "a ledger": ["-s", "ledger.py"]}
        listed = compare(folder, "pelican", configs, "output", runs)
        if listed != len(list((folder / "output").rglob("*.html"))):
            sys.exit("a page is missing")


def main() -> None:
    print("Hosts: the CPU time inside our plugin, against the rest of the same build")
    material(300, common.RUNS)
    material(3_000, 3)
    against_git_revision_date(300, common.RUNS)
    pelican(2_000, 3)
