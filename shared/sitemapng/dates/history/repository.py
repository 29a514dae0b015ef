"""One git checkout: the history of its files, and what keeps that from being known."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates.history import ci, fetch
from sitemapng.dates.history.git import Commit, Git, GitError
from sitemapng.dates.history.ignored import DEFAULT_NAME, IgnoredCommits
from sitemapng.dates.history.versions import Change, DatedCommit, FileHistory, Logs, find_tracked
from sitemapng.model.paths import with_slashes


def root_of(folder: str | Path) -> str | None:
    """The checkout that holds a folder."""
    up = os.path.realpath(folder)
    while not os.path.exists(os.path.join(up, ".git")):
        if up == (up := os.path.dirname(up)):
            return None
    return up


def is_untracked(path: Path) -> bool:
    """Whether a file or a folder lies in a repository that is not known to track any of it."""
    folder, name = (path, "") if path.is_dir() else (path.parent, path.name)
    if (root := root_of(folder)) is None:
        return False
    with suppress(GitError):
        # A folder for a build often holds a tracked .gitignore or .gitkeep.
        tracked = Git(root).run("ls-files", "-z", "--", f"{os.path.realpath(folder)}/{name}")
        return all(os.path.basename(each)[:1] in "." for each in tracked.split("\0"))
    return True


def name_in(root: str, real_path: str) -> str:
    return with_slashes(real_path.removeprefix(os.path.join(root, "")))


class Repository:
    """Files are named by their paths from the root. Close it when done."""

    def __init__(self, root: str, config: Config) -> None:
        self.root = root
        self.checkout = Git(root)
        self.file_histories: dict[str, FileHistory] = {}
        # The files that are pages, and not only part of one.
        self.pages: set[str] = set()
        # Why git gives no answer at all, and the fix.
        self.error: str | None = None
        # A submodule has its own list.
        named = config.ignore_revs if root_of(config.folder) in (root, None) else None
        self.ignored = IgnoredCommits(named or Path(root, DEFAULT_NAME))
        self._merged: dict[str, list[Commit]] = {}
        self._asked: set[str] = set()
        self._ledger = config.ledger and name_in(root, os.path.realpath(config.ledger))
        self._outside_changes: dict[str | None, DatedCommit | None] = {}
        self._config = config
        self._fetch: fetch.Fetch | None = None
        self._logs: Logs | None = None
        self._uncovered: list[str] = []
        self._closed = False

    def start_fetch(self) -> None:
        if self._fetch is None and not self._closed and fetch.is_wanted(self._config):
            self._fetch = fetch.Fetch(self.checkout, self._config.fetch_timeout)

    def close(self) -> None:
        self._closed = True
        if self._logs:
            self._logs.close()
        if self._fetch:
            self._fetch.close()

    @property
    def _git(self) -> Git:
        self.start_fetch()
        return self._fetch.result() if self._fetch else self.checkout

    def look_up(self, names: Iterable[str]) -> None:
        """Give each of the files that is tracked its `FileHistory`."""
        if self.error or not (new := set(names) - self._asked):
            return
        self._asked |= new
        try:
            for name, path in find_tracked(self.checkout, new).items():
                self.file_histories[name] = FileHistory(path, self._changes(path))
                self._uncovered.append(path)
                self.start_fetch()
        except GitError as error:
            self.error = str(error)

    def _changes(self, path: str) -> Iterator[Change]:
        self._logs = self._logs or Logs(self._git, self.head)
        self._logs.cover(self._uncovered)
        self._uncovered.clear()
        yield from self._logs.changes(path)

    def changes_before(self, commit: Commit, path: str) -> Iterator[Change]:
        """Those of a file that a commit from one of the `file_histories` has removed."""
        assert self._logs is not None
        return self._logs.changes(path, commit)

    @cached_property
    def tags(self) -> dict[str, str]:
        """The first tag of each commit, of those that the clone has."""
        line_format = "--format=%(refname:short) %(objectname) %(*objectname)"
        lines = self.checkout.run("for-each-ref", line_format, "refs/tags").splitlines()
        return {words[-1]: words[0] for words in map(str.split, reversed(lines))}

    def is_ignored(self, change: Change) -> bool:
        """Whether it comes from ignored commits alone. The file's first version never does."""
        if change.old is None or change.commit.sha in self.ignored:
            return change.old is not None
        if not (change.commit.parents[1:] and change.commit.sha in self._merges_of_ignored):
            return False
        own = self.merged_commits(change)
        return bool(own) and all(commit.sha in self.ignored for commit in own)

    def merged_commits(self, change: Change) -> list[Commit]:
        """If a merge brought the change in, the commits that made it."""
        merge = change.commit.sha
        if change.commit.parents[1:] and merge not in self._merged:
            # With -c, a merge among them shows only the edits that were made in it.
            self._merged[merge] = list(
                self._git.log("-c", "--no-renames", f"{merge}^..{merge}", "--")
            )
        return [commit for commit in self._merged.get(merge, ()) if change.path in commit.paths]

    @cached_property
    def _merges_of_ignored(self) -> set[str]:
        return self.ignored.merges(self._git)

    def obtain(self, blobs: set[str]) -> set[str]:
        """Fetch the contents that the clone lacks. Return the hashes of those that are there."""
        present = self._git.present(blobs)
        if self._fetch and present != blobs:
            self._fetch.add_contents(blobs - present)
            return self._git.present(blobs)
        return present

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        return self._git.contents(blobs)

    @cached_property
    def why_cut(self) -> str:
        """Why a file history ends early, and the fix."""
        if fetch.is_treeless(self.checkout.settings()):
            return self._why_missing("is treeless (--filter=tree:0)", "its history")
        if self._logs and self._logs.failure:
            return str(self._logs.failure)
        return self._why_missing("is shallow", "its history")

    @property
    def why_no_contents(self) -> str:
        return self._why_missing("lacks older versions of its files", "them")

    def _why_missing(self, lack: str, wanted: str) -> str:
        clone, service = f"the git clone {self.root} {lack}", ci.service()
        full_clone = service.full_clone if lack == "is shallow" else service.unfiltered_clone
        if self._fetch is None:
            return f"{clone}. Build with fetch_history set to true, or {full_clone}."
        fix = (self._fetch.was_refused and service.credentials) or full_clone
        return (
            f"{clone}, and fetching {wanted} failed: "
            f"{self._fetch.failure or 'the remote does not have it'}. "
            f"To fix that, {fix}, or set publish_ledger."
        )

    @cached_property
    def head(self) -> Commit:
        return Commit(self.checkout.run("log", "-1", "--format=%H %ct", "HEAD", "--"))

    @cached_property
    def uncommitted(self) -> set[str]:
        """Tracked files with changes that no commit holds."""
        options = ("--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules")
        lines = self.checkout.run("status", *options).split("\0")
        # A file whose name has another Unicode form than git's shows as deleted.
        return {line[3:] for line in lines if line and "D" not in line[:2]} - {self._ledger}

    def outside_change(self, since: str | None) -> DatedCommit | None:
        """The commit that best explains a change to a page whose known sources are the same.

        That is the newest one, after the commit `since`, to touch a file that is not a page.
        """
        if since not in self._outside_changes:
            self._outside_changes[since] = None
            # A treeless clone cannot tell.
            with suppress(GitError):
                self._outside_changes[since] = self._find_outside_change(since)
        return self._outside_changes[since]

    def _find_outside_change(self, since: str | None) -> DatedCommit | None:
        of_a_page = None
        log = self._git.log("--first-parent", "-m", "--no-renames", "HEAD", "--")
        with closing(log) as commits:
            for commit in commits:
                if since and commit.sha.startswith(since):
                    break
                paths = commit.paths - {self._ledger}
                if commit.sha in self.ignored or not paths:
                    continue
                if others := paths - self.pages:
                    return DatedCommit(commit.date, min(others), commit.sha)
                # A page can show another's title.
                of_a_page = of_a_page or DatedCommit(commit.date, min(paths), commit.sha)
        return None if self.uncommitted - self.pages else of_a_page
