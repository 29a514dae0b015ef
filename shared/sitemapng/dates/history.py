"""The date that git gives a page, from the files that it is made of."""

import os
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from sitemapng.config import Config
from sitemapng.dates import fetch
from sitemapng.dates.file_history import DatedCommit, FileHistory
from sitemapng.dates.page_sources import has_only_creation_date, sources_of
from sitemapng.dates.repository import Repository, name_in, root_of
from sitemapng.model.entry import Entry

_NO_REPOSITORY = (
    "the sources are not in a git repository. Build from a git clone. "
    "In a container, install git before the checkout step."
)


class Evidence(Struct, frozen=True):
    """The commit that dates a page, or what hides it. With neither, git has nothing to say."""

    commit: DatedCommit | None = None
    # The cause and the fix, for people.
    obstacle: str | None = None
    # Whatever the hidden date is, it is no later than this.
    cut_at: str | None = None


class GitHistory:
    """The repositories of a run's source files. Close it when done."""

    def __init__(self, config: Config) -> None:
        self.repositories: dict[str, Repository] = {}
        self._config = config
        self._folders: dict[str, tuple[Repository, str] | None] = {}
        self._places: dict[str, tuple[Repository, str]] = {}
        # Many sites are not in git, so that is news only where dates are counted on.
        self._needs_git = config.require_dates or fetch.in_ci()

    def close(self) -> None:
        for repository in list(self.repositories.values()):
            repository.close()

    def open(self, folder: str) -> tuple[Repository, str] | None:
        """A folder's repository, and what the names of its files start with there."""
        if folder not in self._folders:
            if root := root_of(folder):
                if root not in self.repositories:
                    self.repositories[root] = Repository(root, self._config)
                prefix = name_in(root, os.path.join(os.path.realpath(folder), ""))
                self._folders[folder] = (self.repositories[root], prefix)
            else:
                self._folders[folder] = None
        return self._folders[folder]

    def locate(self, paths: Iterable[str]) -> list[tuple[Repository, str]]:
        """The repository of each file that lies in one, and the file's name there."""
        return list(filter(None, map(self._place, paths)))

    def mark_as_pages(self, paths: Iterable[str]) -> None:
        for repository, name in self.locate(paths):
            repository.pages.add(name)

    def read(self, paths: Iterable[str], posts: Iterable[str] = ()) -> None:
        """Ask git about the files that it was not asked about yet. `posts` are posts' sources."""
        names: defaultdict[Repository, dict[str, bool]] = defaultdict(dict)
        for group, of_post in ((paths, False), (posts, True)):
            for repository, name in self.locate(group):
                names[repository][name] = of_post
        for repository, own in names.items():
            repository.look_up(own)
        # Only now, so that the fetches of submodules run side by side.
        for repository in names:
            repository.read_histories()

    def _place(self, path: str) -> tuple[Repository, str] | None:
        if path not in self._places:
            folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
            if found := self.open(folder):
                self._places[path] = (found[0], found[1] + name)
        return self._places.get(path)

    def find(self, path: str | None) -> tuple[Repository, str] | None:
        """A file's repository and its name there, if git can read that repository."""
        place = self._places.get(path or "")
        return None if place is None or place[0].error else place

    def file_history(self, path: str | None) -> FileHistory | None:
        place = self.find(path)
        return place and place[0].file_histories.get(place[1])

    def evidence(self, entry: Entry, paths: Iterable[str] | None = None) -> Evidence:
        """What dates a page, among all its sources or among `paths`.

        For a post, that is an edit after its creation date and after the commit that added it.
        """
        paths = sources_of(entry) if paths is None else paths
        if not has_only_creation_date(entry):
            return self.last_change(paths)
        own = self.file_history(entry.source_path)
        return self._newest(paths, max(entry.created or "", (own and own.added) or ""), edits=True)

    def last_change(self, paths: Iterable[str]) -> Evidence:
        return self._newest(paths, "", edits=False)

    def _newest(self, paths: Iterable[str], after: str, *, edits: bool) -> Evidence:
        commits, cuts, in_git = [], [], False
        for path in paths:
            if (place := self._places.get(path)) is None:
                continue
            in_git, (repository, name) = True, place
            if repository.error:
                return Evidence(obstacle=repository.error)
            if file_history := repository.file_histories.get(name):
                if commit := file_history.edit if edits else file_history.last:
                    commits.append(commit)
                elif file_history.cut_at:
                    cuts.append((file_history.cut_at, repository.why_cut))
        newest = max((commit for commit in commits if commit.date > after), default=None)
        if cuts and max(cuts)[0] > (newest.date if newest else after):
            return Evidence(None, *reversed(max(cuts)))
        return Evidence(newest, _NO_REPOSITORY if self._needs_git and not in_git else None)
