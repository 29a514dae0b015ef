"""All folders of one export: staged together, and committed only when all are ready."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Self

from sitemapng.config import Config
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.net.robots import ROBOTS_NAME
from sitemapng.publish.guards import refuse_input
from sitemapng.publish.ownership import OwnFiles, family
from sitemapng.publish.robots_txt import (
    RobotsEdit,
    advice_on_announcing,
    is_inside_another_site,
    warn_of_barred,
)
from sitemapng.publish.staged import Published, StagedFileSet
from sitemapng.sitemaps.own_files import included_by_index, parts_of_index
from sitemapng.sites import Site
from sitemapng.storage.run import Run


class Publication:
    """Holds the staged files of each folder. Create it while `turn` holds their locks."""

    def __init__(self, private: Iterable[Path], inputs: Collection[Path]) -> None:
        """The `private` folders are committed last. The run's `inputs` are never touched."""
        # The sitemaps of `include_sitemaps` that a staged index names.
        self.included: set[str] = set()
        self._private = {folder.resolve() for folder in private}
        self._inputs = inputs
        self._sets: dict[Path, StagedFileSet] = {}
        self._main_files: defaultdict[Path, set[str]] = defaultdict(set)
        self._announced: list[tuple[Site, str]] = []
        self._robots: dict[Path, RobotsEdit] = {}
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def files(self, folder: Path) -> StagedFileSet:
        if (folder := folder.resolve()) not in self._sets:
            self._sets[folder] = self._stack.enter_context(StagedFileSet(folder))
        return self._sets[folder]

    def copy(self, content: IO[bytes], path: Path) -> None:
        content.seek(0)
        with self.files(path.parent).reserve(path.name) as stream:
            shutil.copyfileobj(content, stream)

    def note_writer(self, folder: Path, filename: object, names: Iterable[str]) -> set[str]:
        """Return the main files among the `names` that a writer with this option wrote."""
        files, rest = self.files(folder), set(names)
        for name in list(rest):
            if path := files.staged(name):
                rest -= set(parts_of_index(path, name))
                self.included.update(included_by_index(path, name))
        if isinstance(filename, str) and (not rest or rest.intersection(family(filename))):
            rest = (rest - set(family(filename))) | {filename}
        self._main_files[files.folder] |= rest
        return rest

    def announce(self, site: Site, name: str) -> None:
        self._announced.append((site, site.files_base.url + name))

    def announce_instead(self, site: Site, old: str, new: str) -> None:
        renamed = {site.files_base.url + old: site.files_base.url + new}
        self._announced = [(each, renamed.get(url, url)) for each, url in self._announced]

    @property
    def sitemaps(self) -> list[str]:
        return [url for _, url in self._announced]

    def claim(self, run: Run, problems: Problems) -> None:
        """Once the writers are done: find what they wrote before and write no longer."""
        for folder, main_files in self._main_files.items():
            files = self._sets[folder]
            own_files = OwnFiles(files, main_files)
            if taken := sorted(own_files.others.intersection(files.names) - main_files):
                raise SitemapError(
                    f"{folder / taken[0]} belongs to another config's sitemap and would be "
                    "overwritten. Choose another name for the section or the writer's file."
                )
            spared = {path.name for path in self._inputs if path.parent == folder}
            included = {url.rpartition("/")[2] for url in self.included}
            own_files.report_unclaimed(run, spared | included, problems)
            own_files.write_notes()
            files.prune(n for n in own_files.stale() if (folder / n).resolve() not in self._inputs)

    def write_robots(self, sites: list[Site], config: Config, problems: Problems) -> None:
        """Give each site's robots.txt its Sitemap lines, less those of files that are pruned."""
        for root in dict.fromkeys(site.root for site in sites if site.root):
            own = [site for site in sites if site.root == root]
            urls = [url for site, url in self._announced if site.root == root]
            gone = [
                site.files_base.url + name
                for site in own
                if site.output
                for name in self.files(site.output).stale_names()
            ]
            self._robots[root.resolve()] = edit = RobotsEdit(self.files(root), problems)
            edit.stage(urls, gone, create=config.robots)
            warn_of_barred([*urls, *self._parts(root)], root, own[0].base, problems)
            has_own = config.robots or (root / ROBOTS_NAME).is_file()
            advice = advice_on_announcing(urls, own[0].base, has_own=has_own)
            if advice and not is_inside_another_site(root, own[0].base):
                problems.info("robots-elsewhere", advice)

    def _parts(self, root: Path) -> Iterator[str]:
        """The URLs of the files that a site's announced indexes name."""
        for site, url in self._announced:
            name = url.removeprefix(site.files_base.url)
            if site.root == root and site.output and (path := self.files(site.output).staged(name)):
                yield from (site.files_base.url + part for part in parts_of_index(path, name))

    def prepare(self) -> list[Published]:
        plans = []
        for folder, files in sorted(self._sets.items()):
            for name in files.names:
                refuse_input(folder / name, self._inputs)
            plan = files.prepare()
            if folder not in self._private:
                robots = self._robots.get(folder)
                plans.append(robots.shown_in(plan) if robots else plan)
        return plans

    def commit(self) -> None:
        for folder in sorted(self._sets, key=lambda folder: folder in self._private):
            self._sets[folder].commit()
            if folder in self._robots:
                self._robots[folder].commit()
