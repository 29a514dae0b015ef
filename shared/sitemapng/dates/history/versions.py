"""The changes to a file, newest first, each with the day on which it reached the built branch."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import count, dropwhile, islice, tee
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct

from sitemapng.dates.history.git import Commit, FileChange, Git, GitError


class DatedCommit(NamedTuple):
    """A date, and the file and commit behind it."""

    date: str
    file: str
    commit: str

    @property
    def words(self) -> str:
        return f"commit {self.commit[:8]} changed {os.fsencode(self.file).decode(errors='replace')}"


class Change(Struct, frozen=True, gc=False):
    """One version of a file, which was at `path` then."""

    commit: Commit
    path: str
    # The hashes of its contents. The change that added the file has no `old`.
    old: str | None = None
    new: str | None = None
    # The clone's history ends here: whatever is still unknown is no later than this.
    is_cut: bool = False


class FileHistory:
    """A tracked file's changes. Each is looked for once, when it is first needed."""

    def __init__(self, name: str, changes: Iterator[Change]) -> None:
        self.name = name
        (self._changes,) = tee(changes, 1)

    def __iter__(self) -> Iterator[Change]:
        return copy(self._changes)

    def dated(self, change: Change) -> DatedCommit:
        return DatedCommit(change.commit.date, self.name, change.commit.sha)


class Logs:
    """The logs of some folders. Close it when done."""

    def __init__(self, git: Git, head: Commit) -> None:
        self._git, self._head = git, head
        self._logs: list[_Log] = []
        self._hidden_parents = cache(git.hidden_parents)

    @property
    def failure(self) -> GitError | None:
        return next((log.failure for log in self._logs if log.failure), None)

    def cover(self, paths: Iterable[str]) -> None:
        """One log for many files costs git little more than that of one."""
        if new := [path for path in paths if not any(log.covers(path) for log in self._logs)]:
            self._logs.append(_Log(self._git, _covering_folders(new)))

    def changes(self, path: str, before: Commit | None = None) -> Iterator[Change]:
        commits = self._commits_before(before, path) if before else self._commits(path)
        while commit := next(commits, None):
            if not commit.parents and self._hidden_parents(commit.sha):
                yield Change(commit, path, is_cut=True)
                return
            change = commit.change_to(path)
            older = change if change.old_blob else _moved_from(path, commit)
            if older is None:
                yield Change(commit, path, None, change.blob)
                return
            if older.old_blob != change.blob:
                yield Change(commit, path, older.old_blob, change.blob)
            if older.old_path != path:
                path = older.old_path
                commits = self._commits_before(commit, path)
        yield Change(self._head, path, is_cut=True)

    def close(self) -> None:
        for log in self._logs:
            log.close()

    def _commits_before(self, commit: Commit, path: str) -> Iterator[Commit]:
        return islice(dropwhile(commit.is_other_than, self._commits(path)), 1, None)

    def _commits(self, path: str) -> Iterator[Commit]:
        if not any(log.covers(path) for log in self._logs):
            # The file was moved, and its neighbours are likely to have moved with it.
            self._logs.append(_Log(self._git, [path.partition("/")[0] if "/" in path else "."]))
        return next(log for log in self._logs if log.covers(path)).commits_to(path)


class _Log:
    """Git's output is read only as far as a question needs it."""

    def __init__(self, git: Git, folders: list[str]) -> None:
        self.failure: GitError | None = None
        self._prefixes = tuple("" if folder == "." else f"{folder}/" for folder in folders)
        # A merge holds all that it brought in. --full-diff shows the far end of a rename.
        self._unread = git.log(
            "--first-parent", "-m", "-M100%", "--full-diff", "HEAD", "--", *folders
        )
        self._by_path: defaultdict[str, list[Commit]] = defaultdict(list)
        self._is_closed = False

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self._prefixes)

    def commits_to(self, path: str) -> Iterator[Commit]:
        own = self._by_path[path]
        for number in count():
            while number == len(own):
                if not self._read_commit():
                    return
            yield own[number]

    def close(self) -> None:
        self._is_closed = True
        # A thread that is reading it stops by itself.
        with suppress(ValueError):
            self._unread.close()

    def _read_commit(self) -> bool:
        try:
            commit = None if self._is_closed else next(self._unread, None)
        except GitError as error:
            commit, self.failure = None, error
        if commit:
            for path in commit.old_and_new_paths:
                self._by_path[path].append(commit)
        return commit is not None


def find_tracked(git: Git, names: set[str]) -> dict[str, str]:
    """For each of the files that HEAD has, its path as git spells it."""
    # macOS can store an accent as two characters where git has one, in a folder's name too.
    paths = set(git.files(*{_ascii_part(folder) for folder in _covering_folders(names)}))
    spellings = {normalize("NFC", path): path for path in paths if not path.isascii()}
    found = ((n, n if n in paths else spellings.get(normalize("NFC", n))) for n in names)
    return {name: path for name, path in found if path}


def _moved_from(path: str, commit: Commit) -> FileChange | None:
    """Contents are fetched only later, so a file that was moved and edited is known by its name."""
    old_path = commit.moved_from(path)
    return commit.change_to(old_path) if old_path else None


def _covering_folders(paths: Iterable[str]) -> list[str]:
    """Few paths that cover all of `paths`: git tests every change against each."""
    groups = defaultdict(set)
    for path in paths:
        folder = path.rpartition("/")[0] or path
        groups[path.partition("/")[0]].add(folder)
    return sorted(posixpath.commonpath(group) for group in groups.values())


def _ascii_part(folder: str) -> str:
    while not folder.isascii():
        folder = posixpath.dirname(folder)
    return folder or "."
