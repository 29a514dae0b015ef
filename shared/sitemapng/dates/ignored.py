"""The commits that a project says change nothing for readers, such as a reformatting."""

import re
from pathlib import Path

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
