"""Measure whole commands, install the peers, and check what each wrote."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from urllib.parse import unquote

BASE = "https://example.org"
RUNS = int(os.environ.get("RUNS", "5"))
SCRIPTS = Path(__file__).parent / "peers"
PEERS = Path(__file__).parent.parent / "build" / "peers"
BIN = Path(sys.executable).parent


@dataclass
class Cost:
    wall: float
    cpu: float
    # Of the largest single process.
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.megabytes:5.0f} MB"


def need(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit(f"this benchmark needs {' and '.join(missing)} on PATH")


def measure(command: list[object], folder: Path, **environment: str) -> Cost:
    # A child's peak memory starts at its parent's, so a small one stands between the two.
    script = "import os, sys; _, status, use = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], "
    script += "sys.argv[1:]), 0); print('\\n', use.ru_utime + use.ru_stime, use.ru_maxrss, status)"
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-IS", "-c", script, *map(str, command)],
            cwd=folder,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
            check=True,
        )
        wall = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    cpu, kilobytes, status = output.split()[-3:]
    if int(status):
        sys.exit(f"{command} failed:\n{output}")
    return Cost(wall, float(cpu), int(kilobytes) / 1024)


def race(contestants: dict[str, Callable[[], Cost]], runs: int = RUNS) -> dict[str, Cost]:
    """Run them in turns, so that a slow spell hits all alike. Print and return the medians."""
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(runs)]
    medians = {}
    for name in contestants:
        costs = [vars(found[name]).values() for found in rounds]
        medians[name] = Cost(*map(median, zip(*costs, strict=True)))
        print(f"  {name:24}{medians[name]}", flush=True)
    return medians


def print_speedups(costs: dict[str, Cost]) -> None:
    ours, *peers = costs
    for peer in peers:
        print(f"  {costs[peer].wall / costs[ours].wall:.2f} times as fast as {peer}")


def python_peer(package: str) -> Path:
    """The Python of an environment that holds `package`, apart from ours."""
    python = PEERS / "venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
    version = f"import importlib.metadata as m; print('  {package}', m.version('{package}'))"
    subprocess.run([python, "-c", version], check=True)
    return python


def npm_peer(package: str, script: str) -> Path:
    """A copy of `script` in a folder that holds `package`."""
    need("node", "npm")
    folder = PEERS / "npm"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, package], check=True)
    node = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True)
    print(f"  {package} on Node.js {node.stdout.strip()}")
    for path in SCRIPTS.glob("*.mjs"):
        shutil.copy(path, folder)
    return folder / script


def product_url(number: int) -> str:
    """One in a hundred needs percent-encoding and an XML escape."""
    tail = "?colour=grün&size=m" if number % 100 == 0 else ""
    return f"{BASE}/products/category-{number % 97}/item-{number}{tail}"


def write_rows(path: Path, count: int) -> None:
    """JSON Lines in shuffled order, each with a time of its own."""
    chance = random.Random(1)
    numbers = list(range(count))
    chance.shuffle(numbers)
    with path.open("w", encoding="utf-8") as stream:
        for number in numbers:
            moment = time.gmtime(chance.randrange(1_300_000_000, 1_700_000_000))
            row = {"url": product_url(number), "lastmod": time.strftime("%FT%TZ", moment)}
            stream.write(json.dumps(row, ensure_ascii=False) + "\n")


def listed_urls(folder: Path) -> Iterator[str]:
    for path in folder.glob("*.xml*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for url in re.findall(r"<url>\s*<loc>(.*?)</loc>", content.decode()):
            yield unquote(unescape(url))


def check_products(folder: Path, count: int) -> None:
    """Exit unless the folder lists each product exactly once."""
    seen = bytearray(count)
    for url in listed_urls(folder):
        number = int(url.rpartition("item-")[2].partition("?")[0])
        seen[number] += 1 if url == product_url(number) else 2
    if seen.count(1) != count:
        sys.exit(f"{folder} lists only {seen.count(1):,} of {count:,} URLs rightly")


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def make_history(folder: Path, files: dict[str, str], commits: int) -> None:
    """A repository whose first commit adds `files`, and whose others each edit a few."""
    chance = random.Random(1)
    names = list(files)
    # One file is never edited, so that no log can stop early.
    edits = [names, *(chance.sample(names[1:], 2) for _ in range(commits - 1))]
    import_commits(
        folder,
        [
            {name: f"{files[name]}\nRevision {number}.\n" for name in edited}
            for number, edited in enumerate(edits)
        ],
    )


def time_of_commit(number: int) -> int:
    return 1_600_000_000 + number * 3600


def import_commits(folder: Path, commits: list[dict[str, str | None]]) -> None:
    """A repository with the files that each commit writes, or removes with None."""
    script = []
    for number, files in enumerate(commits):
        script.append(
            "commit refs/heads/main\n"
            f"committer bench <bench@example.org> {time_of_commit(number)} +0000\ndata 0\n"
        )
        for name, text in files.items():
            if text is None:
                script.append(f"D {name}\n")
            else:
                script.append(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n")
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    stream = "".join(script).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    # As a clone would have it.
    subprocess.run(["git", "repack", "-adfq"], cwd=folder, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
