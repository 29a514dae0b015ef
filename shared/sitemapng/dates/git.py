"""Run git, and read its log as a stream."""

import os
import subprocess
from collections.abc import Generator, Iterable, Iterator, KeysView, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import IO

from msgspec import Struct

from sitemapng.model.dates import from_timestamp
from sitemapng.model.problems import SitemapError

# A user's settings must not change what is printed, or what counts as a change.
_GIT = (
    "git", "--literal-pathspecs", "--no-optional-locks", "-c", "log.follow=false",
    "-c", "log.showSignature=false", "-c", "color.ui=never", "-c", "diff.relative=false",
)  # fmt: skip
_LOG = ("log", "-z", "--raw", "--root", "--no-abbrev", "--format=%x00%x01%H %ct %P")
# No name of a file can look like this, since the field before a name is never empty.
_BETWEEN_COMMITS = b"\0\0\x01"
# Inside a git hook, these would point every command at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
# A partial clone would fetch each missing object by itself, and store it in the checkout.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_FLUSH": "0"}


class GitError(SitemapError):
    """git is missing, or refuses the repository. The message says what to do."""


class FileChange(Struct, gc=False):
    """What a commit did to one file. A blob is None where there is no file."""

    blob: str | None
    old_path: str
    old_blob: str | None


class Commit:
    """Most commits touch none of the files in question, so each part is read only on demand."""

    def __init__(self, text: str) -> None:
        header, *self._fields = text.split("\0")
        self.sha, self._seconds, *parents = header.split()
        self.has_parents = bool(parents)

    def touches(self, paths: KeysView[str]) -> bool:
        return not paths.isdisjoint(self._fields)

    @property
    def date(self) -> str:
        try:
            return from_timestamp(int(self._seconds))
        except (ValueError, OverflowError, OSError):
            raise GitError(f"the commit {self.sha} has no usable date. Run git fsck.") from None

    @property
    def paths(self) -> KeysView[str]:
        return self._lines.keys()

    def change_to(self, path: str) -> FileChange:
        """A line has each parent's mode and the new one, their blobs likewise, and a status."""
        line, old_path = self._lines[path]
        *values, blob, status = line.split(" ")
        old_blobs = (old for old in values[len(values) // 2 + 1 :] if old.strip("0"))
        return FileChange(None if status[0] == "D" else blob, old_path, next(old_blobs, None))

    @cached_property
    def removed(self) -> dict[str, list[str]]:
        """The paths that it removed, by the file's name."""
        found: dict[str, list[str]] = {}
        for path, (line, _) in self._lines.items():
            if line.endswith(" D"):
                found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    @cached_property
    def _lines(self) -> dict[str, tuple[str, str]]:
        fields, lines = iter(self._fields), {}
        # A merge has an empty field first. Only an exact rename has a second path.
        for line in filter(None, fields):
            path = next(fields, "")
            lines[next(fields, "") if line.endswith(" R100") else path] = (line, path)
        return lines


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


class Git(Struct, frozen=True):
    """Commands that read a checkout. They change nothing and make no request."""

    root: str
    variables: Mapping[str, str] = {}

    def run(self, *arguments: str) -> str:
        with self._running(arguments) as output:
            return os.fsdecode(output.read())

    def log(self, *arguments: str) -> Generator[Commit, None, None]:
        """Commits, newest first. Closing the generator stops git."""
        with self._running((*_LOG, *arguments)) as output:
            yield from _commits(iter(lambda: os.read(output.fileno(), 1 << 16), b""))

    def settings(self) -> list[tuple[str, str]]:
        """The checkout's config from all its files, with conditional includes resolved."""
        items = (item.partition("\n") for item in self.run("config", "--list", "-z").split("\0"))
        return [(name, value if is_set else "true") for name, is_set, value in items if name]

    def hidden_parents(self, sha: str) -> list[str]:
        """A shallow clone shows its oldest commits without parents, as if they added everything."""
        headers = self.run("cat-file", "commit", sha).partition("\n\n")[0].split("\n")
        return [line.removeprefix("parent ") for line in headers if line.startswith("parent ")]

    @contextmanager
    def _running(self, arguments: Iterable[str]) -> Iterator[IO[bytes]]:
        from tempfile import TemporaryFile

        with TemporaryFile() as complaints:
            try:
                process = subprocess.Popen(
                    [*_GIT, *arguments],
                    cwd=self.root,
                    env={**environment(), **_OFFLINE, **self.variables},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=complaints,
                )
            except OSError:
                raise GitError("the git command was not found. Install git.") from None
            with process:
                assert process.stdout is not None
                try:
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                complaints.seek(0)
                said = " ".join(complaints.read(400).decode(errors="replace").split())
                raise GitError(f"git cannot read {self.root}. It says: {said}")


def _commits(chunks: Iterable[bytes]) -> Iterator[Commit]:
    rest = bytearray(b"\0")
    for chunk in chunks:
        rest += chunk
        # One commit can fill hundreds of chunks, and is not searched again for each.
        if rest.find(_BETWEEN_COMMITS, -len(chunk) - len(_BETWEEN_COMMITS)) >= 0:
            whole, _, rest = rest.rpartition(_BETWEEN_COMMITS)
            texts = os.fsdecode(bytes(whole)).split(_BETWEEN_COMMITS.decode())
            yield from map(Commit, filter(None, texts))
    if rest != b"\0":
        yield Commit(os.fsdecode(bytes(rest)))
