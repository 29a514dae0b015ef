"""Count a site's right, too new and too old dates, by building its old commits.

The builds run in a copy of the clone. They run the site's own code, so use a site that you trust.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from bisect import bisect_left
from collections import Counter
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from lxml import etree, html

from benchmarks.common import PEERS

CONTENT = "(//article | //main[not(.//article)] | //body[not(.//main | .//article)])[1]"
NOT_CONTENT = ".//script | .//style | .//nav | .//footer | .//*[contains(@class, 'lineno')]"


def shown(page: bytes, content: str) -> tuple[str, str] | None:
    """A page's title, and a hash of its text, links and images. It shares no code with ours."""
    tree = html.fromstring(page or b"<p>", parser=html.HTMLParser(encoding="utf-8"))
    parts = []
    for element in tree.xpath(content):
        for other in element.xpath(NOT_CONTENT):
            other.drop_tree()
        for block in element.iterdescendants("p", "li", "pre", "div", "td", "th", "br", "ul", "ol"):
            block.addprevious(html.fromstring("<i>&#160;</i>"))
        parts += element.text_content().split()
        parts += element.xpath(".//a[normalize-space() or img]/@href | .//@src | .//img/@alt")
        for block in element.xpath(".//pre"):
            parts += filter(None, map(str.rstrip, block.text_content().splitlines()))
    digest = sha256("\0".join(parts).encode()).hexdigest()[:16]
    return (tree.findtext(".//title") or "", digest) if parts else None


class Site:
    """A copy of a clone, in which the sources can be put back to an older commit."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self._options, self._folder = options, folder
        shutil.copytree(options.clone, folder, symlinks=True)
        log = self._git("log", "--first-parent", "--reverse", "--format=%H %ct", *options.sources)
        self.commits, seconds = zip(*map(str.split, log.splitlines()), strict=True)
        self.days = [str(datetime.fromtimestamp(int(each), UTC).date()) for each in seconds]
        setup = (options.build, options.content, options.sources, self._git("rev-parse", "HEAD"))
        self._cache = options.cache / sha256(repr(setup).encode()).hexdigest()[:16]
        self._cache.mkdir(parents=True, exist_ok=True)

    def lastmods(self, *, with_git: bool) -> dict[str, str]:
        """The day that sitemapng gives each page. Without git, it is the one that is stated."""
        hidden = self._folder.with_name("hidden")
        if not with_git:
            (self._folder / ".git").rename(hidden)
        commands = filter(None, (self._options.build, self._options.dump))
        if failure := self._run(" && ".join(commands)):
            sys.exit(failure)
        if not with_git:
            hidden.rename(self._folder / ".git")
        output, found = self._folder / self._options.output, {}
        for sitemap in output.glob("sitemap*.xml"):
            for url in etree.parse(sitemap).iterfind("{*}url"):
                found[unquote(url.findtext("{*}loc"))] = url.findtext("{*}lastmod", "")[:10]
        base = min(found, key=len).rpartition("/")[0] + "/"
        while not all(url.startswith(base) for url in found):
            base = base[:-1].rpartition("/")[0] + "/"
        endings = ("", "index.html", ".html", "/index.html")
        return {
            file: day
            for url, day in found.items()
            for file in (url.removeprefix(base) + ending for ending in endings)
            if file.endswith(".html") and (output / file).is_file()
        }

    def pages_at(self, number: int) -> dict[str, list[str]] | None:
        """What each file shows at one of `commits`. None if the build fails."""
        if number < 0:
            return {}
        cached = self._cache / self.commits[number]
        if not cached.exists():
            sources = self._options.sources or ["."]
            self._git("rm", "-rqf", "--ignore-unmatch", "--", *sources)
            for path in sources:
                self._git("checkout", self.commits[number], "--", path, check=False)
            pages, output = None, self._folder / self._options.output
            if not self._run(self._options.build):
                read = ((path, path.read_bytes()) for path in output.rglob("*.html"))
                pages = {
                    path.relative_to(output).as_posix(): found
                    for path, page in read
                    if (found := shown(page, self._options.content))
                }
            cached.write_text(json.dumps(pages))
        return json.loads(cached.read_text())

    def _run(self, command: str) -> str | None:
        shutil.rmtree(self._folder / self._options.output, ignore_errors=True)
        done = subprocess.run(command, shell=True, cwd=self._folder, capture_output=True, text=True)
        return f"{command} failed:\n{done.stdout}{done.stderr}" if done.returncode else None

    def _git(self, *arguments: str, check: bool = True) -> str:
        command = ["git", "-C", self._folder, *arguments]
        return subprocess.run(command, check=check, capture_output=True, text=True).stdout


class FailedBuild(Exception):
    """The commit before a page's present state does not build. Its argument is that state's day."""


def true_day(site: Site, file: str, given: str, stated: str) -> str:
    """The later of the stated day and that of the last change. Adding a dated page is none."""
    last = len(site.commits) - 1

    def pages_at(number: int) -> dict[str, list[str]]:
        return site.pages_at(number) or {}

    title, digest = pages_at(last)[file]

    def is_as_today(number: int) -> bool:
        """Under any name, since moving a page does not change it."""
        return any(other == digest for _, other in pages_at(number).values())

    # Trying the given day first saves builds, and finds a change that undid an earlier one.
    on_that_day = [number for number, day in enumerate(site.days) if day == given]
    low, high = 0, last
    if on_that_day and not is_as_today(on_that_day[-1]):
        low = on_that_day[-1] + 1
    elif on_that_day:
        high = on_that_day[-1]
        if not is_as_today(on_that_day[0] - 1):
            low = on_that_day[0]
    change = bisect_left(range(last + 1), True, low, high, key=is_as_today)
    if (before := site.pages_at(change - 1)) is None:
        raise FailedBuild(max(stated, site.days[change]))
    names = {name for name, (_, other) in pages_at(change).items() if other == digest}
    is_new = names.isdisjoint(before) and all(other != title for other, _ in before.values())
    return stated if stated and is_new else max(stated, site.days[change])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.true_dates", description=__doc__)
    parser.add_argument("clone", type=Path, help="a full clone of the site")
    parser.add_argument("build", help="the shell command that builds it")
    parser.add_argument("output", help="the folder that it builds into")
    parser.add_argument("--dump", help="the command that writes the sitemap, if no plugin does")
    parser.add_argument(
        "--sources",
        nargs="+",
        default=[],
        help="put back only these paths, and keep today's theme and config",
    )
    parser.add_argument(
        "--content", default=CONTENT, help="an XPath for the author's part of the pages to judge"
    )
    parser.add_argument("--sample", type=int, help="judge only so many pages, chosen at random")
    parser.add_argument(
        "--cache",
        type=Path,
        default=PEERS.parent / "true-dates",
        help="keeps the old builds' hashes",
    )
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        site = Site(options, Path(name, "site"))
        given, stated = site.lastmods(with_git=True), site.lastmods(with_git=False)
        files = sorted(given.keys() & (site.pages_at(len(site.commits) - 1) or {}))
        files = random.Random(0).sample(files, min(options.sample or len(files), len(files)))
        verdicts = Counter[str]()
        for file in files:
            try:
                truth = true_day(site, file, given[file], stated.get(file, ""))
                verdict = "too new" if given[file] > truth else "too old"
                verdict = "right" if given[file] == truth else verdict
            except FailedBuild as failure:
                verdict = "too new" if given[file] > str(failure) else "not judged"
                truth = f"{failure} or earlier, where the builds fail"
            verdicts[verdict] += 1
            if verdict != "right":
                print(f"{verdict}: {file} has {given[file] or 'no date'}, and the truth is {truth}")
    kinds = ("right", "too new", "too old", "not judged")
    print(f"{len(files)} pages:", ", ".join(f"{verdicts[kind]} {kind}" for kind in kinds))


if __name__ == "__main__":
    main()
