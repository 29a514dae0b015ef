"""The commits that a project says change nothing for readers, such as a reformatting."""

import re
from pathlib import Path

from sitemapng.dates.history.git import Git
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

    def merges(self, git: Git) -> set[str]:
        """The commits of the built branch that brought in an ignored commit."""
        if not self._hashes:
            return set()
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
