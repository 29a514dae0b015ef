"""The git repositories that a run's files lie in."""

import os
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from sitemapng.config import Config
from sitemapng.dates.history.repository import Repository, name_in, root_of
from sitemapng.dates.history.versions import Change, DatedCommit, FileHistory

TrackedFile = tuple[Repository, FileHistory]


class Evidence(Struct, frozen=True):
    """The commit that dates a page, or what hides it. With neither, git has nothing to say."""

    commit: DatedCommit | None = None
    # The cause and the fix, for people.
    obstacle: str | None = None
    # Whatever the hidden date is, it is no later than this.
    cut_at: str | None = None
    # Why it is not known whether a reader could see the commit, and the fix.
    doubt: str | None = None
    # The commit did not add the file.
    is_edit: bool = False


def evidence_of(repository: Repository, file: FileHistory, change: Change) -> Evidence:
    if change.is_cut:
        return Evidence(None, repository.why_cut, change.commit.date)
    return Evidence(file.dated(change), is_edit=bool(change.old))


class GitHistory:
    """Files are named by their absolute paths. Close it when done."""

    def __init__(self, config: Config) -> None:
        self.repositories: dict[str, Repository] = {}
        self._config = config
        self._folders: dict[str, tuple[Repository, str] | None] = {}
        self._places: dict[str, tuple[Repository, str] | None] = {}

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

    def place(self, path: str) -> tuple[Repository, str] | None:
        """The repository that a file lies in, and the file's name there."""
        if path not in self._places:
            folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
            found = self.open(folder)
            self._places[path] = found and (found[0], found[1] + name)
        return self._places[path]

    def look_up(self, paths: Iterable[str]) -> None:
        """Find out which files are tracked. The fetches of submodules then run side by side."""
        names = defaultdict(list)
        for repository, name in filter(None, map(self.place, paths)):
            names[repository].append(name)
        for repository, own in names.items():
            repository.look_up(own)

    def tracked(self, path: str | None) -> TrackedFile | None:
        """For a file that was looked up."""
        if place := path and self.place(path):
            file = place[0].file_histories.get(place[1])
            return (place[0], file) if file else None
        return None

    def readable_repository(self, path: str | None) -> Repository | None:
        place = self.place(path) if path else None
        return None if place is None or place[0].error else place[0]

    def mark_as_pages(self, paths: Iterable[str]) -> None:
        for repository, name in filter(None, map(self.place, paths)):
            repository.pages.add(name)

    def last_change(self, paths: Iterable[str]) -> Evidence:
        """The last commit to any of the files, whether a reader could see it or not."""
        changes = [
            (repository, file, next(each for each in file if not repository.is_ignored(each)))
            for repository, file in filter(None, map(self.tracked, paths))
        ]
        if not changes:
            return Evidence()
        return evidence_of(*max(changes, key=lambda c: (c[2].commit.date, not c[2].is_cut)))
