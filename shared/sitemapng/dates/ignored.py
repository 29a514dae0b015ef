"""The commits that a project says change nothing for readers, such as a reformatting."""

import re
from pathlib import Path

from sitemapng.dates.file_history import Change
from sitemapng.dates.git import Commit, Git
from sitemapng.model.problems import SitemapError

DEFAULT_NAME = ".git-blame-ignore-revs"
_SHORTEST = 7
_HASH = re.compile(rf"[0-9a-f]{{{_SHORTEST},64}}")


class IgnoredCommits:
    """The hashes in a file of `git blame --ignore-revs-file`. They may be abbreviated."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bad_lines: list[int] = []
        self._hashes: dict[str, list[str]] = {}
        self._merged: dict[str, list[Commit]] | None = None
        try:
            text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        except OSError as error:
            raise SitemapError(f"{path} cannot be read: {error.strerror}") from None
        for number, line in enumerate(text.lower().split("\n"), 1):
            words = line.partition("#")[0].split()
            if words and _HASH.fullmatch(words[0]):
                self._hashes.setdefault(words[0][:_SHORTEST], []).append(words[0])
            elif words:
                self.bad_lines.append(number)

    def __contains__(self, sha: str) -> bool:
        return sha.startswith(tuple(self._hashes.get(sha[:_SHORTEST], ())))

    def made(self, change: Change, git: Git) -> bool:
        """Whether the change is that of an ignored commit, or a merge of such commits alone."""
        commit = change.commit
        if commit.sha in self or not (self._hashes and commit.parents[1:]):
            return commit.sha in self
        if self._merged is None:
            self._merged = {sha: _merged_by(sha, git) for sha in self._merges_of_ignored(git)}
        own = [each for each in self._merged.get(commit.sha, ()) if change.path in each.paths]
        return bool(own) and all(each.sha in self for each in own)

    def _merges_of_ignored(self, git: Git) -> set[str]:
        """The commits of the built branch that brought in an ignored commit."""
        lines = git.run("rev-list", "--parents", "HEAD", "--").splitlines()
        parents = {sha: own for sha, *own in map(str.split, lines)}
        branch = lines[0].split()[:1]
        while parents[branch[-1]]:
            branch.append(parents[branch[-1]][0])
        merges = set()
        # From the oldest on, each takes the commits that no earlier one has reached.
        for merge in reversed(branch):
            waiting = parents.pop(merge)
            while waiting:
                if (sha := waiting.pop()) in parents:
                    waiting += parents.pop(sha)
                    merges |= {merge} if sha in self else set()
        return merges


def _merged_by(merge: str, git: Git) -> list[Commit]:
    """With -c, a merge among them shows only the edits that were made in it."""
    return list(git.log("-c", "--no-renames", f"{merge}^..{merge}", "--"))
