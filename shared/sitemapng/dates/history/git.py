"""Run git, and read its log as a stream."""

import os
import posixpath
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, KeysView, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO

from msgspec import Struct

from sitemapng.dates.history import ci
from sitemapng.model.dates import from_timestamp
from sitemapng.model.paths import with_slashes
from sitemapng.model.problems import SitemapError

# A user's settings must not change what is printed, or what counts as a change.
_SETTINGS = (
    "log.follow=false", "log.showSignature=false", "log.diffMerges=separate", "color.ui=never",
    "color.diff=never", "diff.relative=false", f"diff.orderFile={os.devnull}",
    "i18n.logOutputEncoding=UTF-8", "core.fsmonitor=",
)  # fmt: skip
_GIT = ("git", "--literal-pathspecs", "--no-optional-locks")
_LOG = ("log", "-z", "--raw", "--root", "--no-abbrev", "--format=%x00%x01%H %ct %P")
# No name of a file can look like this, since the field before a name is never empty.
_BETWEEN_COMMITS = b"\0\0\x01"
# These would point a command at another repository, as inside a git hook, or change its output.
_INHERITED = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|CONFIG|SHALLOW_FILE"
    r"|\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|REDIRECT_\w+|TRACE\w*)"
)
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
    """One entry of a log."""

    def __init__(self, text: str) -> None:
        header, *self._fields = text.split("\0")
        self.sha, seconds, *self.parents = header.split()
        try:
            self.date = from_timestamp(int(seconds))
        except (ValueError, OverflowError, OSError):
            raise GitError(f"the commit {self.sha} has no usable date. Run git fsck.") from None

    @property
    def paths(self) -> KeysView[str]:
        return self._lines.keys()

    @property
    def old_and_new_paths(self) -> set[str]:
        return {old_path for _, old_path in self._lines.values()}.union(self._lines)

    def is_other_than(self, other: "Commit") -> bool:
        return self.sha != other.sha

    def change_to(self, path: str) -> FileChange:
        """A line has each parent's mode and the new one, their blobs likewise, and a status."""
        line, old_path = self._lines[path]
        *values, blob, status = line.split(" ")
        old_blobs = (old for old in values[len(values) // 2 + 1 :] if old.strip("0"))
        return FileChange(None if status[0] == "D" else blob, old_path, next(old_blobs, None))

    @cached_property
    def removed(self) -> list[str]:
        return [path for path, (line, _) in self._lines.items() if line.endswith(" D")]

    def moved_from(self, path: str) -> str | None:
        """The removed file that an added one has taken the place of, if its name tells.

        That is the one whose path ends most alike, or else the only one that left its folder.
        """
        namesakes = next(filter(None, map(self._removed_by_ending.get, _endings(path))), None)
        if namesakes is None and len(self._removed_names) == 1:
            added, removed = (self._by_place.get((kind, *_place(path)), []) for kind in "AD")
            namesakes = removed if len(added) == 1 else []
        return namesakes[0] if namesakes and len(namesakes) == 1 else None

    @cached_property
    def _removed_by_ending(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.removed:
            for ending in _endings(path):
                found[ending].append(path)
        return found

    @cached_property
    def _removed_names(self) -> set[str]:
        return {_endings(path)[-1] for path in self.removed}

    @cached_property
    def _by_place(self) -> dict[tuple[str, str, str], list[str]]:
        """The paths by their status, folder and type."""
        found = defaultdict(list)
        for path, (line, _) in self._lines.items():
            found[line[-1], *_place(path)].append(path)
        return found

    @cached_property
    def _lines(self) -> dict[str, tuple[str, str]]:
        fields, lines = iter(self._fields), {}
        # A merge has an empty field first. Only an exact rename has a second path.
        for line in filter(None, fields):
            path = next(fields, "")
            lines[next(fields, "") if line.endswith(" R100") else path] = (line, path)
        return lines


def _endings(path: str) -> list[str]:
    """The longest first. `a.md`, `a.rst` and `a/index.md` share them."""
    steps = re.sub(r"(/_?index)?\.(md|markdown|mdx|rst|adoc)$", "", path).split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _place(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _INHERITED.fullmatch(name)}


@contextmanager
def input_file(lines: Iterable[str]) -> Iterator[IO[bytes]]:
    """For a command's input. With a pipe, each side could wait for the other."""
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
        file.seek(0)
        yield file


class Git(Struct, frozen=True):
    """Commands that read a checkout. They change nothing and make no request."""

    root: str
    variables: Mapping[str, str] = {}

    def run(self, *arguments: str) -> str:
        with self._running(arguments) as output:
            return _decoded(output.read())

    def files(self, *folders: str) -> list[str]:
        """The paths that HEAD has in some folders, or in all."""
        try:
            tree = self.run("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", *folders)
        except GitError:
            if self.run("rev-list", "-1", "--all"):
                raise
            message = f"{self.root} has no commits yet. Commit your pages to date them."
            raise GitError(message) from None
        return tree.split("\0")[:-1]

    def present(self, blobs: Iterable[str]) -> set[str]:
        """The hashes whose contents are here. In a partial clone, reading any other is an error."""
        options = ("--objects", "--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin")
        with self._running(("rev-list", *options), blobs) as output:
            return set(output.read().decode().split())

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        found = {}
        with self._running(("cat-file", "--batch", "--buffer"), blobs) as output:
            for header in output:
                with suppress(ValueError):
                    blob, _, size = header.decode().split()
                    found[blob] = output.read(int(size) + 1)[:-1]
        return found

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
    def _running(self, arguments: Iterable[str], lines: Iterable[str] = ()) -> Iterator[IO[bytes]]:
        from tempfile import TemporaryFile

        # In a container, the job's user is often not the one who made the checkout.
        is_trusted = ci.is_in_workspace(self.root)
        trust = [f"safe.directory={with_slashes(self.root)}"] if is_trusted else []
        settings = (part for setting in (*_SETTINGS, *trust) for part in ("-c", setting))
        with TemporaryFile() as complaints, input_file(lines) as given:
            try:
                process = subprocess.Popen(
                    [*_GIT, *settings, *arguments],
                    cwd=self.root,
                    env={**environment(), **_OFFLINE, **self.variables},
                    stdin=given,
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


def _decoded(output: bytes) -> str:
    """On Windows, `os.fsdecode` fails on a name in the history that is not UTF-8."""
    return output.decode(sys.getfilesystemencoding(), "surrogateescape")


def _commits(chunks: Iterable[bytes]) -> Iterator[Commit]:
    rest = bytearray(b"\0")
    for chunk in chunks:
        rest += chunk
        # One commit can fill hundreds of chunks, and is not searched again for each.
        if rest.find(_BETWEEN_COMMITS, -len(chunk) - len(_BETWEEN_COMMITS)) >= 0:
            whole, _, rest = rest.rpartition(_BETWEEN_COMMITS)
            texts = _decoded(bytes(whole)).split(_BETWEEN_COMMITS.decode())
            yield from map(Commit, filter(None, texts))
    if rest != b"\0":
        yield Commit(_decoded(bytes(rest)))
