"""One git checkout: the history of its files, and what keeps that from being known."""

import os
from contextlib import closing, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from sitemapng.config import Config
from sitemapng.dates import fetch
from sitemapng.dates.file_history import (
    DatedCommit,
    FileHistory,
    WantedBlobs,
    find_tracked,
    follow,
    want,
)
from sitemapng.dates.git import Git, GitError
from sitemapng.dates.ignored import DEFAULT_NAME, IgnoredCommits
from sitemapng.model.dates import from_timestamp

_CLONE_IN_FULL = "all history (fetch-depth: 0 on GitHub Actions, GIT_DEPTH: 0 on GitLab)"


def root_of(folder: str | Path) -> str | None:
    """The checkout that holds a folder."""
    up = os.path.realpath(folder)
    while not os.path.exists(os.path.join(up, ".git")):
        if up == (up := os.path.dirname(up)):
            return None
    return up


def is_untracked(path: Path) -> bool:
    """Whether a file lies in a repository that is not known to track it."""
    if (root := root_of(path.parent)) is None:
        return False
    with suppress(GitError):
        return not Git(root).run("ls-files", "--", os.path.realpath(path.parent) + f"/{path.name}")
    return True


def name_in(root: str, real_path: str) -> str:
    return real_path.removeprefix(os.path.join(root, "")).replace(os.sep, "/")


class Repository:
    """Files are named by their paths from the root."""

    def __init__(self, root: str, config: Config) -> None:
        self.file_histories: dict[str, FileHistory] = {}
        # The files that are pages, and not only part of one.
        self.pages: set[str] = set()
        # Why git gives no answer at all, and the fix.
        self.error: str | None = None
        # A submodule has its own list.
        named = config.ignore_revs if root_of(config.folder) in (root, None) else None
        self.ignored = IgnoredCommits(named or Path(root, DEFAULT_NAME))
        self._checkout = Git(root)
        self._asked: dict[str, bool] = {}
        self._lack = "is shallow"
        self._ledger = config.ledger and name_in(root, os.path.realpath(config.ledger))
        self._outside_changes: dict[str | None, DatedCommit | None] = {}
        self._config = config
        self._fetch: fetch.Fetch | None = None
        self._closed = False
        self._wanted: WantedBlobs = {}

    def start_fetch(self) -> None:
        if self._fetch is None and not self._closed and fetch.is_wanted(self._config):
            self._fetch = fetch.Fetch(self._checkout, self._config.fetch_timeout)

    def close(self) -> None:
        self._closed = True
        if self._fetch:
            self._fetch.close()

    @property
    def _git(self) -> Git:
        self.start_fetch()
        return self._fetch.result() if self._fetch else self._checkout

    def look_up(self, names: dict[str, bool]) -> None:
        """Find out which files are tracked. Each name comes with whether it belongs to a post."""
        new = {
            name: of_post
            for name, of_post in names.items()
            if name not in self._asked or (of_post and not self._asked[name])
        }
        if self.error or not new:
            return
        try:
            for name, path, blob in find_tracked(self._checkout, set(new)):
                self.file_histories[name] = FileHistory(path, new[name])
                want(self._wanted, path, blob, self.file_histories[name])
        except GitError as error:
            self.error = str(error)
        self._asked |= new
        if self._wanted:
            self.start_fetch()

    def read_histories(self) -> None:
        """Fill in the file histories of the files that were looked up."""
        try:
            if self._wanted:
                follow(self._git, self._wanted, self.ignored)
        except GitError as error:
            if fetch.is_treeless(self._checkout.settings()):
                self._lack = "is treeless (--filter=tree:0)"
                for blobs in self._wanted.values():
                    for file_history in chain.from_iterable(blobs.values()):
                        file_history.cut_at = self.head.date
            else:
                self.error = str(error)
        self._wanted = {}

    @property
    def why_cut(self) -> str:
        """Why a file history ends early, and the fix."""
        clone = f"the git clone {self._checkout.root} {self._lack}"
        if self._fetch is None:
            return f"{clone}. Build with fetch_history set to true, or clone {_CLONE_IN_FULL}."
        return (
            f"{clone}, and fetching its history failed: "
            f"{self._fetch.failure or 'the remote does not have it'}. "
            f"Clone {_CLONE_IN_FULL}, or set publish_ledger."
        )

    @cached_property
    def head(self) -> DatedCommit:
        seconds, sha = self._checkout.run("rev-list", "-1", "--timestamp", "HEAD").split()
        return DatedCommit(from_timestamp(int(seconds)), "", sha)

    @cached_property
    def uncommitted(self) -> set[str]:
        """Tracked files with changes that no commit holds."""
        options = ("--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules")
        lines = self._checkout.run("status", *options).split("\0")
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
        with closing(self._git.log("--first-parent", "-m", "--no-renames", "HEAD")) as commits:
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
