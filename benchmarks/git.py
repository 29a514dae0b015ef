"""Git dates in one pass, against one `git log` for each file."""

import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from sitemapng import parse_config
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.model.dates import from_timestamp

COMMITS, FILES = 5_000, 1_000


def dates_in(folder: Path, files: Iterable[str]) -> list[str]:
    paths = [str(folder / file) for file in files]
    with closing(GitHistory(parse_config({"fetch_history": True}, folder))) as history:
        history.look_up(paths)
        return [history.last_change([path]).commit.date for path in paths]


def main() -> None:
    print(f"Git: the dates of {FILES:,} files in {COMMITS:,} commits")
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {f"docs/part-{n % 30}/page-{n}.md": f"# Page {n}\n" for n in range(FILES)}
        common.make_history(folder, files, COMMITS)

        start = time.perf_counter()
        ours = dates_in(folder, files)
        middle = time.perf_counter()
        theirs = [
            subprocess.check_output(["git", "log", "-1", "--format=%ct", "--", file], cwd=folder)
            for file in files
        ]
        end = time.perf_counter()

        subprocess.run(["git", "config", "uploadpack.allowFilter", "true"], cwd=folder, check=True)
        clone = ["git", "clone", "-q", "--depth=1", folder.as_uri(), "shallow"]
        subprocess.run(clone, cwd=folder, check=True)
        before = time.perf_counter()
        fetched = dates_in(folder / "shallow", files)
        with_fetch = time.perf_counter() - before
    if fetched != ours or ours != [from_timestamp(int(seconds)) for seconds in theirs]:
        sys.exit("the dates differ")
    print(f"  one pass {middle - start:.2f} s, a call for each file {end - middle:.2f} s")
    print(f"  {(end - middle) / (middle - start):.1f} times as fast, with the same dates")
    print(f"  one pass in a clone of depth 1, with its fetch over file://, {with_fetch:.2f} s")
